"""What earlier turns add to a message."""

import json

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.formats.transcript import Transcript
from hermes_attune.signals import conversation, detector
from hermes_attune.signals.conversation import evidence_of

REQUEST = "make the sidebar collapse on small screens"
FAILURE = json.dumps({"output": "boom", "exit_code": 1, "error": None})
SUCCESS = json.dumps({"output": "0 errors", "exit_code": 0, "error": None})


def read(text, history=()):
    return detector.read(text, history=Transcript(history))


def turn(request, reply="Here you go.", results=()):
    return [
        {"role": "user", "content": request},
        *({"role": "tool", "content": result} for result in results),
        {"role": "assistant", "content": reply},
    ]


@pytest.mark.parametrize(
    ("text", "history", "finding"),
    [
        (REQUEST, turn(REQUEST), conversation.ASKED_AGAIN),
        (f"Please {REQUEST}!", turn([{"type": "text", "text": REQUEST}]), conversation.ASKED_AGAIN),
        (REQUEST, turn(REQUEST) * 2, conversation.ASKED_THRICE),
        ("it’s still red", turn("fix it", "I've fixed the test."), conversation.FIX_FAILED),
        ("还是报错", turn("修一下", "已修复。"), conversation.FIX_FAILED),
        ("no, the left one", turn("fix it", "Should work now."), conversation.FIX_CORRECTED),
        ("and?", turn("build", results=[SUCCESS, *[FAILURE] * 3]), conversation.TOOLS_FAILED),
    ],
)
def test_each_kind_of_evidence(text, history, finding):
    assert list(evidence_of(text, Transcript(history))) == [finding]


@pytest.mark.parametrize(
    ("text", "history"),
    [
        ("yes", turn("yes") * 3),
        ("run the whole test suite", turn("run the whole test suite") * 3),
        ("summarise chapter 4 of the book", turn("summarise chapter 3 of the book")),
        ("make the header collapse on small screens", turn(REQUEST)),
        (REQUEST, turn(REQUEST) + turn("thanks")),
        (REQUEST, [{"role": "user", "content": REQUEST}]),
        ("it's still red", turn("fix it", "I have not fixed it yet.")),
        ("it's still red", turn("fix it", "Fixed.") + turn("colour?", "Red.")),
        ("we still need docs", turn("fix it", "Fixed.")),
        ("and?", turn("build", results=[*[FAILURE] * 3, SUCCESS])),
        ("and?", [{"role": "assistant", "content": None}, {"role": "tool"}, {}]),
    ],
)
def test_routine_is_no_evidence(text, history):
    assert evidence_of(text, Transcript(history)) == {}


def test_a_mild_report_after_a_claimed_fix_is_frustration_and_says_why():
    text = "on mobile the sidebar still shows"
    assert not read(text).states
    reading = read(text, history=turn(REQUEST, "Fixed, it should work now."))
    assert conversation.FIX_FAILED in reading.cues["frustration"]


def test_same_error_again_after_a_failed_fix():
    assert "frustration" in read("same error again", history=turn("x", "Fixed.")).states


def test_only_the_third_asking_is_enough_by_itself():
    fired = [bool(read(REQUEST, history=turn(REQUEST) * n).states) for n in range(3)]
    assert fired == [False, False, True]


def test_failed_tools_do_not_make_a_calm_message_frustrated():
    history = turn("build", results=[FAILURE] * 5)
    assert not read("ok, try the other mirror", history=history).states


def test_what_others_asked_in_a_shared_conversation_is_no_evidence():
    def signals(shared):
        where = {"platform": "telegram", "sender_id": "2", "chat_id": "9", "shared": shared}
        return Attune().prepare(Turn(REQUEST, history=turn(REQUEST) * 2, **where)).signals

    assert "frustration" in signals(shared=False)
    assert not signals(shared=True)
