"""The detector as a person meets it, in real Hermes."""

from hermes_attune.signals.nudges import NUDGES


def test_a_claimed_fix_in_hermes_own_history_is_evidence(hermes):
    report = "on mobile the sidebar still shows"
    hermes.say("the sidebar shows on mobile", session=f"{hermes.session}-alone")
    assert NUDGES["persists"] not in hermes.last_note

    hermes.script("I fixed it, it should work now.")
    hermes.say("hide the sidebar on small screens")
    hermes.say(report)
    assert NUDGES["persists"] in hermes.last_note


def test_wrong_raises_one_persons_threshold_and_forget_clears_it(hermes):
    def nudged(user):
        hermes.chat("/new", user=user, chat_id=hermes.chat_id + user)
        hermes.chat("I'm a bit tired", user=user, chat_id=hermes.chat_id + user)
        return NUDGES["fatigue"] in hermes.last_note

    def slash(text):
        return str(hermes.chat(f"/attune {text}", chat_id=hermes.chat_id + "1"))

    assert nudged("1")
    assert "tired" in slash("why")
    assert "stronger evidence" in slash("wrong")
    slash("wrong fatigue")
    slash("wrong fatigue")
    slash("wrong fatigue")
    assert not nudged("1")
    assert nudged("2")
    slash("forget")
    assert nudged("1")
