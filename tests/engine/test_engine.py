import json

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.core.calls import Hold, ToolCall
from hermes_attune.engine import checks
from hermes_attune.engine.prepare import Engine
from hermes_attune.proactive import outbox
from hermes_attune.services.profile import Profile
from hermes_attune.store import keys


class Diary:
    name, poll_interval = "diary", 60

    async def poll(self):
        return "therapy at noon"


@pytest.mark.parametrize(
    ("where", "private"),
    [
        ({}, True),
        ({"sender_id": "x", "chat_id": "room", "chat_type": "group"}, False),
        ({"chat_id": "room"}, False),
        ({"chat_type": "channel"}, False),
        ({"platform": "slack", "sender_id": "U", "chat_id": "D1", "chat_type": "dm"}, True),
        ({"platform": "slack", "sender_id": "U", "chat_id": "G1", "chat_type": "dm"}, False),
    ],
)
def test_private_sources_fail_closed(where, private):
    attune = Attune(settings={"owners": ["slack:U"]}, sources=[Diary()])
    assert ("therapy" in attune.prepare(Turn("hi", **where)).note) == private
    attune.close()


def test_a_live_explain_leaves_a_pending_alert_for_the_real_turn(home, configure, command):
    configure(proactive=True)
    store = Profile.at(home).store
    outbox.keep(store, "local", ["The disk is 95% full"], store.clock())
    assert "95% full" in command("explain", "--live", "hello")[1]
    attune = Attune(home=home)
    assert "95% full" in attune.prepare(Turn("hello", session_id="real")).note
    attune.close()


def test_explain_prints_the_prediction_behind_its_note(home, configure, command, monkeypatch):
    configure(routing={"mode": "hint"})
    monkeypatch.setattr("hermes_attune.routing.predict.explanation.predict", lambda *_, **__: 1 / 0)
    (home / "in.jsonl").write_text('{"text": "remind me every day at nine to stretch"}')
    answer = json.loads(command("explain", "--jsonl", home / "in.jsonl")[1])
    assert answer["route"]["tools"][0] in answer["note"]


def test_a_check_that_breaks_lets_the_next_one_speak_once_a_call(home, monkeypatch):
    asked = []

    class Strict:
        def __init__(self, state):
            pass

        def check_call(self, call):
            asked.append(call.arguments)
            return Hold("no")

    monkeypatch.setattr(checks, "CHECKS", (lambda state: 1 / 0, Strict))
    state = Engine(Profile.at(home)).unprepared(Turn("hi"))
    call = ToolCall("terminal", {"command": "ls"}, id="c1")
    assert checks.check_call(state, call) == checks.check_call(state, call) == Hold("no")
    assert asked == [{"command": "ls"}]


def test_state_with_fields_of_another_release_still_loads(home, configure):
    configure(proactive=True)
    store = Profile.at(home).store
    store.put(keys.OFFERS, {"facts": {}, "added_later": 1}, person="local")
    attune = Attune(home=home)
    assert "proactive" not in attune.prepare(Turn("hello")).dropped
    attune.close()
