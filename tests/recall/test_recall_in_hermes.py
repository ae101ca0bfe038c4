"""Failed attempts and recall inside real Hermes, which writes the history itself."""

import json

import pytest

from rig.hermes import user_texts

pytestmark = pytest.mark.both_hermes


def attempt(hermes, text, name):
    write = ("write_file", {"path": f"{hermes.session}/{name}.txt", "content": "x"})
    hermes.script([write, ("terminal", {"command": f"echo {name}"})], "I changed the handler.")
    hermes.say(text)


def records(request):
    return json.dumps(request["messages"]).count("Already tried")


def test_a_new_conversation_learns_what_failed_and_how_the_last_one_ended(hermes):
    attempt(hermes, "the login gives a 500", "cookie")
    attempt(hermes, "still not working", "header")
    assert records(hermes.requests[-1]) == 0
    hermes.say("the login is still broken", session=hermes.session + "b")
    assert '/cookie.txt`; ran `echo cookie`; the user: "still not' in hermes.last_note
    assert "/header.txt`" in hermes.last_note
    hermes.script("The session table was full. Next is a nightly clean-up.")
    hermes.say("same error", session=hermes.session + "b")
    assert records(hermes.requests[-1]) == 1
    hermes.set(context_sources={"recall": True})
    hermes.say("where were we?", session=hermes.session + "c")
    assert "nightly clean-up" in hermes.last_note


def test_recall_does_not_repeat_the_record_of_failed_attempts(hermes):
    trouble = "the checkout basket throws a timeout for gift vouchers"
    attempt(hermes, trouble, "basket")
    attempt(hermes, "still not working", "voucher")
    hermes.set(context_sources={"recall": True, "unasked_wait_s": 5})
    hermes.say(f"still broken: {trouble}", session=hermes.session + "b")
    assert "Already tried" in hermes.last_note
    assert "recall (data" not in hermes.last_note
    hermes.set(context_sources={"attempts": False})
    hermes.say(f"still broken: {trouble}", session=hermes.session + "c")
    assert "recall (data" in hermes.last_note


@pytest.mark.parametrize("in_place", [True, False])
def test_compaction_within_a_turn_brings_the_record_and_the_prefix_holds(hermes, in_place):
    compression = {"in_place": in_place, "protect_last_n": 4, "protect_first_n": 1}
    hermes.configure({"compression": compression})
    hermes.say("hello")
    attempt(hermes, f"the {'upload' if in_place else 'invoice'} gives a 500", "first")
    for number in range(6):
        attempt(
            hermes, "still not working\n```\n" + f"line {number}\n" * 1500 + "```", f"n{number}"
        )
    hermes.script(413, [("terminal", {"command": "echo again"})])
    hermes.say("same error")
    hermes.say("it still fails")
    refused, compacted, same_turn, next_turn = hermes.requests[-4:]
    assert len(compacted["messages"]) < len(refused["messages"])
    assert [records(each) for each in (refused, compacted, same_turn, next_turn)] == [0, 1, 1, 1]
    assert "/n0.txt`; ran `echo n0`" in user_texts(compacted)[-1]
    for earlier, later in ((compacted, same_turn), (same_turn, next_turn)):
        assert user_texts(later)[: len(user_texts(earlier))] == user_texts(earlier)
