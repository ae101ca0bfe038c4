import pytest

from rig.hermes import notes_in, user_texts

pytestmark = pytest.mark.both_hermes


def test_a_note_stays_on_its_own_message_alone_through_compactions_in_one_turn(hermes):
    """Hermes 0.19.0 goes on adding it at the index where the message stood before."""
    hermes.configure({"compression": {"protect_last_n": 4, "protect_first_n": 1}})
    for number in range(6):
        hermes.say(f"part {number}: " + "lorem ipsum " * 6000)
    todo = ("todo", {"todos": [{"id": "1", "content": "go on", "status": "pending"}]})
    work = [("terminal", {"command": "seq 1 9000"})]
    hermes.script([todo, ("terminal", {"command": "true"})], work, work, 413, work, work, 413)
    before = len(hermes.requests)
    hermes.say("this is urgent, I need it in five minutes")
    (note,) = notes_in(user_texts(hermes.requests[before])[-1])
    assert "part 1" not in str(hermes.requests[-1]["messages"][1:3])
    for request in hermes.requests[before:]:
        assert [text[:14] for text in user_texts(request) if note in text] == ["this is urgent"]
