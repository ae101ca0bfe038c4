"""What counts as a rule, where its quote begins and ends, and how long it holds."""

import re
from pathlib import Path

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.rules.noticing import statements_in
from hermes_attune.rules.rule import MAX_QUOTE_CHARS
from hermes_attune.text.own_words import own_words

LINES = (Path(__file__).parent / "statements.txt").read_text(encoding="utf-8").split("\n")
SCOPES = (Path(__file__).parent / "scopes.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("line", [each for each in LINES if each and each[0] != "#"])
def test_statement(line):
    scopes, marked = line.replace("⏎", "\n").split(" ", 1)
    expected = list(zip(re.findall("⟦(.*?)⟧", marked), scopes.split(","), strict=False))
    found = statements_in(own_words(re.sub("[⟦⟧]", "", marked), whole=True))
    assert [(each.quote, "back" if each.takes_back else each.scope) for each in found] == expected


@pytest.mark.parametrize("line", SCOPES.splitlines()[2:])
def test_scope(line):
    scope, text = line.split(" ", 1)
    found = {each.scope for each in statements_in(text) if not each.takes_back}
    assert found == {scope} - {"-"}


def test_a_long_brief_makes_only_plain_rules_last():
    brief = "The importer reads each row and writes it to the ledger. " * 5
    found = statements_in(f"{brief}Always round the totals. Never push to main.")
    assert [each.scope for each in found] == ["task", "lasting"]


def test_a_rule_is_found_in_the_middle_of_long_prose():
    filler = "The importer reads each row and writes it to the ledger. " * 40
    rules = Attune().prepare(Turn(f"{filler}Never run `git push`. {filler}")).rules
    assert rules == ({"quote": "Never run `git push`.", "scope": "lasting"},)


def test_a_long_rule_is_cut_between_words():
    text = "Don't touch " + " or ".join(f"folder{number}/" for number in range(60))
    (rule,) = Attune().prepare(Turn(text)).rules
    assert text.startswith(rule["quote"] + " ")
    assert 250 < len(rule["quote"]) <= MAX_QUOTE_CHARS


@pytest.mark.parametrize(
    "turn",
    [
        Turn("never use npm", platform="cron"),
        Turn("never use npm", platform="subagent"),
        Turn('[Replying to: "never use npm"]\n\nwhat does this mean?'),
        Turn("> never use npm\nis that right?"),
    ],
)
def test_only_a_persons_own_words_make_a_rule(turn):
    assert Attune().prepare(turn).rules == ()
