"""The six sources together, in real Hermes, each against its stand-in."""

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
        hermes.set(owners=["telegram:1"], context_sources=each.settings | {"asked_wait_s": 10})
        yield each
        hermes.reset()  # polling must have stopped before the stand-ins give up their ports


def test_each_question_is_answered_from_its_service(hermes, services):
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


def test_a_guest_or_a_group_causes_no_request_and_a_failure_costs_no_turn(hermes, services):
    question = "what is on my calendar?"
    hermes.chat(question, user="2", chat_id=hermes.chat_id + "2")
    hermes.chat(question, chat_type="group", chat_id=hermes.chat_id + "3")
    assert "Dentist" not in str(hermes.model.requests)
    assert services.requests() == []
    services.github.outage = Response(status=500)
    hermes.chat(question)
    assert '"Dentist"' in hermes.last_note
