"""The detector as a person meets it, in real Hermes."""

from hermes_attune.signals.nudges import NUDGES


def test_errors_pasted_after_real_edits_are_counted_and_can_be_marked_wrong(hermes, tmp_path):
    error = "Traceback (most recent call last):\n  File \"app.py\", line 1\nKeyError: 'port'"
    edit = [("write_file", {"path": str(tmp_path / "app.py"), "content": "print({}['port'])"})]

    def send(text):
        hermes.script(edit, "Over to you.")
        hermes.chat(text)
        return hermes.last_note

    assert NUDGES["persists"] not in send(error)
    assert (tmp_path / "app.py").exists()
    assert NUDGES["persists"] in send(error)
    assert "2 attempts in a row" in send(error)
    assert "from a pasted error, an attempt" in str(hermes.chat("/attune why"))
    assert "persists will need stronger evidence" in str(hermes.chat("/attune wrong"))
    for _ in range(3):
        hermes.chat("/attune wrong persists")
    assert NUDGES["persists"] not in send("still broken")
    assert NUDGES["stop"] in send("stop, don't touch prod")
    hermes.chat("/attune forget")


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
