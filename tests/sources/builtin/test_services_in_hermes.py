"""The nine sources together, in real Hermes, each against its stand-in."""

import pytest

from rig.services.everything import every_source
from rig.services.server import Response

QUESTIONS = {
    "what is on my calendar?": ['"Dentist"'],
    "what is the weather, will it rain today?": ["Now in Leeds", "Open-Meteo.com"],
    "how did I sleep last night?": ["5 h 15 min", "not a diagnosis"],
    "why is my laptop so slow?": ["Memory: ", "Most memory"],
    "any unread email?": ["No unread mail"],
    "is CI failing on my pull request?": ['#7 "Add retries"', '"Add the parser"', "No unread mail"],
}


@pytest.fixture
def services(hermes, tmp_path):
    with every_source(hermes.home, tmp_path) as each:
        yield each
        hermes.reset()  # polling must have stopped before the stand-ins give up their ports


def test_each_question_is_answered_from_its_service(hermes, services):
    hermes.set(context_sources=services.settings | {"asked_wait_s": 10})
    for question, facts in QUESTIONS.items():
        hermes.say(question)
        for fact in facts:
            assert fact in hermes.last_note
    hermes.say("rename the variable x to total")
    assert not any(facts[0] in hermes.last_note for facts in QUESTIONS.values())
    logs = "".join(log.read_text("utf-8") for log in (hermes.home / "logs").glob("*.log"))
    for secret in services.secrets:
        assert secret not in logs + str(hermes.model.requests)
    assert hermes.refused == []


def test_all_nine_reach_their_owner_in_one_note_and_nobody_else(hermes, services):
    own, guest = {"chat_id": hermes.chat_id}, {"chat_id": hermes.chat_id + "2", "user": "2"}
    hermes.set(owners=["telegram:1"])
    hermes.script("Use RabbitMQ.", "Use Kafka.")
    for who in (own, guest):
        hermes.chat("Which queue should billing use?", **who)
    session = f"agent:main:telegram:dm:{hermes.chat_id}"
    hermes.execute(f"gateway.runner.session_store.reset_session({session!r})", "chat")
    hermes.set(
        owners=["telegram:1"],
        signals={"topics": {name: [f"#{name}"] for name in ("recall", "debugging")}},
        budget_chars=3_000,
        context_sources=services.settings | {"asked_wait_s": 10, "unasked_wait_s": 10},
    )
    question = "which billing queue did we choose? #recall #debugging"
    for who in (guest, {"chat_id": hermes.chat_id + "3", "chat_type": "group"}):
        hermes.chat(question, **who)
        assert "(data" not in hermes.last_note
    assert services.requests() == []

    hermes.chat(question, **own)
    expected = [
        "Local time: ", "% full", "Add the parser", "Dentist", "Thunderstorm", "drowsiness",
        "review request", "Reproduce it.", "Use RabbitMQ.",
    ]  # fmt: skip
    assert [each for each in expected if each not in hermes.last_note] == [], hermes.last_note
    assert "Kafka" not in hermes.last_note
    hermes.chat("ok", **own)
    assert "Dentist" not in hermes.last_note
    assert "Add the parser" not in hermes.last_note
    services.github.outage = Response(status=500)
    hermes.chat("what is on my calendar?", **own)
    assert '"Dentist"' in hermes.last_note
