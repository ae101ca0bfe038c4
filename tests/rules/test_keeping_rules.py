"""Which rules are kept, for whom, for how long, and when they are sent again."""

import itertools
import subprocess
import time

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.actions import slash
from hermes_attune.actions.rules import add_rule, drop_rule, list_rules
from hermes_attune.core.speaker import LOCAL_SPEAKER
from hermes_attune.engine import checks
from hermes_attune.engine.prepare import Engine
from hermes_attune.formats.notes import NOTE
from hermes_attune.rules.active import ActiveRules
from hermes_attune.rules.table import MAX_FOR_TASK, MAX_LASTING
from hermes_attune.services.profile import Profile

DM = {"platform": "telegram", "sender_id": "1", "chat_id": "1", "chat_type": "dm"}
GROUP = DM | {"chat_id": "-5", "chat_type": "group"}
SUMMARY = {"role": "user", "content": "[CONTEXT COMPACTION — REFERENCE ONLY] Work went on."}
OK = {"role": "assistant", "content": "Done."}
NUMBERS = itertools.count()


class Chat:
    """One conversation, with its history kept as Hermes keeps it."""

    def __init__(self, engine, **where):
        self.engine, self.history = engine, []
        self.where = {"session_id": f"s{next(NUMBERS)}", **where}

    def say(self, text, **more):
        turn = Turn(text, history=[*self.history], turn_id=f"t{next(NUMBERS)}", **self.where | more)
        self.state = self.engine.start(turn)
        briefing = self.state.briefing
        sent = f"{text}\n\n{briefing.note}"
        self.history += [{"role": "user", "content": text, "api_content": sent}, OK]
        assert not [each for each in briefing.dropped.values() if each.startswith("failed")]
        return briefing

    def in_force(self, text="next step", **more):
        self.say(text, **more)
        return [each.quote for each in self.state.part(ActiveRules).rules]


@pytest.fixture
def engine(home):
    engine = Engine(Profile.at(home))
    yield engine
    engine.close()


@pytest.fixture
def chat(engine):
    return Chat(engine)


@pytest.fixture
def repository(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "shop"], check=True)
    (tmp_path / "shop" / "web").mkdir()
    return tmp_path / "shop"


def stored(engine):
    return [each.quote for each in list_rules(engine.profile)]


def test_each_scope_holds_as_long_as_it_says(engine, chat):
    said = ["Never use npm.", "Leave the migrations alone.", "No code yet."]
    assert chat.in_force(" ".join(said)) == said
    assert chat.in_force() == said[:2]
    assert Chat(engine).in_force() == said[:1]


def test_only_a_lasting_rule_gets_a_receipt_and_its_undo_works(engine, chat):
    assert chat.say("leave the migrations alone").receipts == ()
    (receipt,) = chat.say("never use npm").receipts
    undo = receipt.partition("to undo: /attune ")[2]
    assert slash.answer(engine.profile, LOCAL_SPEAKER, undo) == 'Rule ended: "never use npm"'
    assert chat.in_force() == ["leave the migrations alone"]


def test_a_rule_is_sent_only_when_its_words_are_gone_and_paths_arrive_exactly(chat):
    rule = "don't touch app/[id]/page.tsx or @types/"
    assert rule not in chat.say(rule, now=1_798_189_100).note
    assert rule not in chat.say("next step").note
    chat.history = [SUMMARY, OK]
    note = chat.say("next step").note
    assert f'"{rule}" (Fri 25 Dec 2026)' in note
    assert NOTE.fullmatch(note)
    assert rule not in chat.say("and the rest").note


def test_a_rule_about_the_work_stays_in_its_repository(engine, repository, tmp_path):
    Chat(engine, cwd=str(repository / "web")).say("Never use npm. Always reply in German.")
    assert len(Chat(engine, cwd=str(repository)).in_force()) == 2
    assert Chat(engine, cwd=str(tmp_path)).in_force() == ["Always reply in German."]


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        ("never use npm", "Never use npm!", [0]),
        ("never use npm", "don't use npm", [0]),
        ("don't use npm", "never use npm", [1]),
        ("from now on use pnpm, not npm", "from now on use npm, not pnpm", [1]),
        ("always add docstrings", "never add docstrings", [1]),
        ("always reply in German", "always reply in Spanish", [1]),
        ("never push to main", "always push to a feature branch", [0, 1]),
        ("never commit without asking", "always write commit messages in English", [0, 1]),
        ("never commit without asking", "always run the tests before you commit", [0, 1]),
        ("never touch the tests", "always run the tests", [0, 1]),
        ("don't change anything until I say so", "always add docstrings", [0, 1]),
        ("never use npm", "never use sudo", [0, 1]),
    ],
)
def test_repeats_merge_and_contradictions_replace(engine, chat, first, second, left):
    chat.say(first)
    chat.say(second)
    assert stored(engine) == chat.in_force() == [(first, second)[at] for at in left]


def test_an_exception_for_one_task_leaves_the_lasting_rule(engine, chat):
    chat.say("never use npm")
    assert chat.in_force("for this task use npm, not pnpm") == ["for this task use npm, not pnpm"]
    assert Chat(engine).in_force() == ["never use npm"]


@pytest.mark.parametrize(
    ("rule", "words", "ends"),
    [
        ("never use npm", "you can use npm again", True),
        ("never use npm", "forget that rule", True),
        ("leave the migrations alone", "you can touch the migrations now", True),
        ("always add docstrings", "forget what I said about docstrings", True),
        ("ask me before you push", "you don't need to ask me anymore", True),
        ("never push without asking", "from now on you can push without asking", True),
        ("don't change anything until I say so", "ok, go ahead", True),
        ("nunca uses npm", "ya puedes usar npm otra vez", True),
        ("Benutze nie npm", "Du darfst npm wieder benutzen", True),
        ("никогда не используй npm", "можешь снова использовать npm", True),
        ("永远不要用 npm", "现在可以用 npm 了", True),
        ("never push without asking", "you can push now", False),
        ("never push without asking", "you can push again", False),
        ("don't push until I say so", "you can push now", True),
        ("never use npm", "run npm install this once", False),
        ("never use npm", "you can run the tests again", False),
        ("always add tests", "you can run the tests again", False),
        ("never use npm", "forget what I said about the header", False),
        ("never use npm", "remove the rule from the firewall", False),
        ("never use npm", 'the wiki says "you can use npm again"', False),
        ("don't push until I say so", "go ahead and fix the typo", False),
    ],
)
def test_taking_back(engine, chat, rule, words, ends):
    chat.say(rule)
    assert chat.say(words).receipts == ((f'↳ Rule ended: "{rule}"',) if ends else ())
    assert stored(engine) == ([] if ends else [rule])


def test_undo_removes_a_rule_and_restores_the_one_it_replaced(chat):
    chat.say("from now on use pnpm, not npm")
    chat.say("from now on use npm, not pnpm")
    chat.say("thanks")
    del chat.history[2:]
    assert chat.in_force() == ["from now on use pnpm, not npm"]
    chat.history = []
    assert chat.in_force() == []


@pytest.mark.parametrize("head", [0, 2])
@pytest.mark.parametrize("role", ["user", "assistant"])
@pytest.mark.parametrize("tail", [0, 2])
def test_compaction_is_not_an_undo(chat, head, role, tail):
    for text in ("go on", "never use npm", "go on", "go on"):
        chat.say(text)
    chat.history[head : len(chat.history) - tail] = [SUMMARY | {"role": role}]
    assert "never use npm" in chat.say("go on").note


def test_rules_serve_their_author_and_private_ones_stay_private(engine):
    Chat(engine, **DM).say("never use npm")
    group = Chat(engine, **GROUP)
    assert group.in_force("never use sudo") == ["never use sudo"]
    assert group.in_force(sender_id="2") == []
    assert Chat(engine, **GROUP).in_force() == ["never use sudo"]
    assert Chat(engine, **GROUP | {"chat_id": "-6"}).in_force() == []
    assert Chat(engine, **DM).in_force() == ["never use npm"]
    assert Chat(engine).in_force() == Chat(engine, platform="cron").in_force() == []


def test_a_shared_conversation_keeps_nothing_beyond_itself(engine):
    thread = Chat(engine, **GROUP, shared=True)
    assert thread.say("[Ann] never use npm").receipts == ()
    assert thread.in_force("[Ann] go on") == ["never use npm"]
    assert Chat(engine, **GROUP).in_force() == []


def test_a_turn_that_hermes_wrote_keeps_the_rules(chat):
    chat.say("leave the migrations alone")
    chat.say("[Continuing toward your standing goal]")
    request = {"messages": [SUMMARY]}
    sent = checks.before_request(chat.state, request, chat.where["session_id"], "model")
    assert "leave the migrations alone" in sent["messages"][0]["content"]
    assert len(chat.state.part(ActiveRules).rules) == 1


def test_a_mute_stops_it_all_and_says_so(engine, chat):
    chat.say("never use npm")
    assert "rules" in slash.answer(engine.profile, LOCAL_SPEAKER, "mute")
    assert chat.in_force("never use sudo") == []
    assert "muted" in slash.answer(engine.profile, LOCAL_SPEAKER, "rules")
    slash.answer(engine.profile, LOCAL_SPEAKER, "unmute")
    assert chat.in_force() == ["never use npm"]


def test_the_setting_turns_it_off(engine, chat, configure):
    configure(rules={"enabled": False})
    assert chat.in_force("never use npm") == stored(engine) == []


def test_retention_spares_lasting_rules_and_forget_does_not(engine, chat, home):
    chat.say("Never use npm. Leave the migrations alone.", now=time.time() - 40 * 86_400)
    for hours in (0, 2):
        engine.profile.store.prune(time.time() + hours * 3_600, 30)
    assert stored(engine) == ["Never use npm."]
    slash.answer(engine.profile, LOCAL_SPEAKER, "forget")
    assert chat.in_force() == []
    assert not [each for each in (home / "attune").iterdir() if b"use npm" in each.read_bytes()]


def test_secrets_are_masked(engine, chat, home):
    text = "never use the token abcd1234efgh5678 on staging"
    assert "abcd1234" not in chat.say(text).receipts[0]
    assert "token" not in chat.say("next step").note
    assert "on staging" in Chat(engine).say("hello").note
    assert not [each for each in (home / "attune").iterdir() if b"abcd1234" in each.read_bytes()]


def test_many_rules_keep_to_the_budget_and_the_limits(engine, chat):
    for number in range(MAX_LASTING):
        add_rule(engine.profile, LOCAL_SPEAKER, f"never touch area{number}x/", "")
    with pytest.raises(ValueError, match="drop one"):
        add_rule(engine.profile, LOCAL_SPEAKER, "never use npm", "")
    briefing = chat.say("what is in area7x?")
    assert briefing.note.split("\n- ")[1].startswith('"never touch area7x/"')
    assert len(briefing.note) < 1_200
    assert "more rules" in briefing.dropped
    assert "not kept" in chat.say("never use npm").receipts[0]
    assert "never use npm" in chat.in_force()
    for number in range(MAX_FOR_TASK):
        chat.say(f"don't touch part{number}x/")
    assert len(stored(engine)) == MAX_LASTING + MAX_FOR_TASK


def test_a_complaint_gets_the_rule_that_was_broken(chat):
    chat.say("Never use npm. Leave the migrations alone.")
    chat.say("add lodash")
    call = {"id": "1", "function": {"name": "terminal", "arguments": '{"command": "npm i x"}'}}
    chat.history[-1:-1] = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "added"},
    ]
    note = chat.say("You ignored my instructions again. That's not what I asked for.").note
    assert '"Never use npm."' in note
    assert "migrations" not in note


def test_the_only_rule_is_not_quoted_for_a_complaint_about_something_else(chat):
    chat.say("never use emojis")
    assert "emojis" in chat.say("You ignored my instructions again.").note
    briefing = chat.say("I told you the invoice goes to the landlord. You ignored me.")
    assert "ignored" in briefing.pushback
    assert "emojis" not in briefing.note


def test_the_library_reads_rules_from_a_history_that_it_never_saw(engine):
    said = ["never use npm", "no code yet", "don't touch vendor/", "you can use npm again"]
    history = [each for text in said for each in ({"role": "user", "content": text}, OK)]
    state = engine.start(Turn("go on", history=history))
    assert [each.quote for each in state.part(ActiveRules).rules] == ["don't touch vendor/"]
    assert (state.briefing.rules, state.briefing.receipts, stored(engine)) == ((), (), [])


def test_the_library_keeps_a_lasting_rule_without_session_ids():
    attune = Attune()
    attune.prepare(Turn("Never use npm. Leave the migrations alone."))
    note = attune.prepare(Turn("set it up")).note
    assert "Never use npm." in note
    assert "migrations" not in note


def test_the_command_lists_adds_rescopes_and_drops(command, repository, monkeypatch):
    monkeypatch.chdir(repository)
    assert "no rules" in command("rules")[1]
    assert "repository shop" in command("rules", "add", "never", "push", "--force")[1]
    command("rules", "add", "Prefer small functions")
    checked, repeated, _ = command("rules")[1].splitlines()
    assert "checked for" in checked
    assert "only repeated" in repeated
    assert "all your private chats" in command("rules", "scope", 1, "everywhere")[1]
    for wrong, cause in [
        (("drop", 1, 9), 'no rule "9"'),
        (("scope", 1, "galaxy"), "one of task"),
        (("add",), "1 to 300"),
        (("add", "x" * 301), "has 301"),
        (("shuffle",), "use hermes attune rules"),
    ]:
        code, output = command("rules", *wrong)
        assert code == 1
        assert cause in output
    assert command("rules", "drop", 1, 2)[1].count("Rule ended") == 2


def test_nobody_drops_anothers_rule(engine):
    Chat(engine, **DM).say("never use npm")
    assert "no rule" in slash.answer(engine.profile, LOCAL_SPEAKER, "rules drop 1")
    assert stored(engine) == ["never use npm"]


def test_the_model_is_told_once_of_a_dropped_rule_that_it_can_still_see(engine, chat, home):
    line = 'The user has withdrawn this rule: "never use npm"'
    chat.say("never use npm")
    later, compacted = Chat(engine), Chat(engine)
    later.say("hello")
    compacted.say("hello")
    compacted.history = [SUMMARY, OK]
    drop_rule(engine.profile, *list_rules(engine.profile))
    assert line in chat.say("add zod").note
    assert line in later.say("add zod").note
    assert "npm" not in compacted.say("add zod").note
    assert "npm" not in chat.say("and dayjs").note
    chat.engine = Engine(Profile.at(home))
    assert "npm" not in chat.say("and ky").note
    chat.engine.close()


def test_a_rule_taken_back_in_words_is_only_reported_to_other_conversations(engine, chat):
    chat.say("never use npm")
    other = Chat(engine)
    other.say("hello")
    chat.say("you can use npm again")
    assert "withdrawn" not in chat.say("add zod").note
    assert "withdrawn" in other.say("add zod").note
