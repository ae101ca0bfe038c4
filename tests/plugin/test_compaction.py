from itertools import pairwise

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


@pytest.mark.parametrize("in_place", [True, False])
def test_a_rule_the_failed_attempts_and_the_note_come_back_together_and_stay(hermes, in_place):
    compression = {"in_place": in_place, "protect_last_n": 4, "protect_first_n": 1}
    hermes.configure({"compression": compression})
    rule, log = "don't touch the ledger folder", "\n```\n" + "a line\n" * 1500 + "```"
    hermes.say("hello")
    hermes.say(rule)
    for number, text in enumerate([f"the export{in_place} gives a 500", *["still failing"] * 6]):
        write = ("write_file", {"path": f"{hermes.session}/{number}.txt", "content": "x"})
        hermes.script([write], "I changed the handler.")
        hermes.say(text + log)
    hermes.script(413, [("terminal", {"command": "true"})])
    hermes.say("same error")
    first, note = len(hermes.requests) - 2, notes_in(user_texts(hermes.requests[-3])[-1])[0]
    for text in ("it still fails", "thanks", "what is in the folder?"):
        hermes.say(text)
    sent = [user_texts(each) for each in hermes.requests[first:]]
    assert rule not in sent[0]
    for texts in sent:
        assert [" ".join(texts).count(part) for part in (rule, "/0.txt`", note)] == [1, 1, 1]
    for earlier, later in pairwise(sent):
        assert later[: len(earlier)] == earlier
