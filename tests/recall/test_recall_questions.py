"""Questions about fixes, decisions and where work stopped, over whole histories."""

import json

import pytest

from benchmarks.recall_questions import DATA, judge, notes_for

pytestmark = pytest.mark.both_hermes

HISTORIES = (DATA / "questions-dev.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("number", range(len(HISTORIES)))
def test_each_question_gets_the_right_quote_or_none(number):
    notes = notes_for(json.loads(HISTORIES[number]))
    assert [(q["text"], note) for q, note in notes if not judge(q, note).startswith("right")] == []


def test_an_attempt_that_was_rejected_last_is_marked():
    exchanges = [("the printer jams", "Use thinner paper."), ("that didn't work", "")]
    history = {
        "cwd": "/a",
        "days_ago": 1,
        "exchanges": [{"user": u, "assistant": a} for u, a in exchanges],
    }
    question = {"text": "how did we fix the printer?", "cwd": "/a"}
    ((_, note),) = notes_for({"conversations": [history], "questions": [question]})
    assert '"Use thinner paper."; the user said that it FAILED' in note
