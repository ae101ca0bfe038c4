"""The six sources together, in real Hermes, each against its stand-in."""

import contextlib
import time
from types import SimpleNamespace

import pytest

from rig.services.bench import write_secrets
from rig.services.calendars import Feed, calendar, meeting
from rig.services.github import REPOSITORY, GitHub, pull_request
from rig.services.health import NeuroSkill
from rig.services.imap import Imap
from rig.services.open_meteo import OpenMeteo
from rig.services.repositories import commit, repository
from rig.services.server import Response

QUESTIONS = {
    "what is on my calendar today?": ['"Dentist"'],
    "what is the weather, will it rain today?": ["Now in Leeds", "Open-Meteo.com"],
    "how did I sleep last night?": ["5 h 15 min", "not a diagnosis"],
    "why is my laptop so slow?": ["Memory: ", "Most memory"],
    "is CI failing on my pull request?": ['#7 "Add retries"', '"Add the parser"', "No unread mail"],
}


@pytest.fixture
def services(hermes, tmp_path):
    with contextlib.ExitStack() as stack:
        kinds = {
            "feed": Feed,
            "sky": OpenMeteo,
            "headset": NeuroSkill,
            "github": GitHub,
            "mail": Imap,
        }
        each = SimpleNamespace(
            **{name: stack.enter_context(kind()) for name, kind in kinds.items()}
        )
        each.feed.text = calendar(meeting("Dentist", time.time() + 3 * 3_600))
        each.github.review_requests = [pull_request(7, "Add retries")]
        clone = repository(tmp_path / "widgets", f"https://github.com/{REPOSITORY}")
        commit(clone, "Add the parser")
        write_secrets(
            hermes.home,
            ATTUNE_CALENDAR_URL=each.feed.address,
            ATTUNE_GITHUB_TOKEN=GitHub.TOKEN,
            ATTUNE_IMAP_PASSWORD=each.mail.password,
            ATTUNE_NEUROSKILL_TOKEN=NeuroSkill.TOKEN,
        )
        stack.callback((hermes.home / ".env").unlink)
        accounts = {
            "github_url": each.github.url,
            "imap_url": each.mail.url,
            "imap_user": Imap.USER,
        }
        sources = {
            "asked_wait_s": 10,
            "system": True,
            "activity": {"repositories": [str(clone)]},
            "calendar": {"urls": ["${ATTUNE_CALENDAR_URL}"]},
            "weather": each.sky.options,
            "health": {"neuroskill_url": each.headset.url},
            "notifications": accounts,
        }
        hermes.set(owners=["telegram:1"], context_sources=sources)
        # Polling must have stopped before the stand-ins give up their ports.
        stack.callback(hermes.reset)
        yield each


def test_each_question_is_answered_from_its_service(hermes, services):
    for question, facts in QUESTIONS.items():
        hermes.say(question)
        for fact in facts:
            assert fact in hermes.last_note
    hermes.say("rename the variable x to total")
    assert not any(facts[0] in hermes.last_note for facts in QUESTIONS.values())
    logs = "".join(log.read_text("utf-8") for log in (hermes.home / "logs").glob("*.log"))
    for secret in (Feed.SECRET, GitHub.TOKEN, NeuroSkill.TOKEN, services.mail.password):
        assert secret not in logs + str(hermes.model.requests)
    assert hermes.refused == []


def test_a_guest_or_a_group_causes_no_request_and_a_failure_costs_no_turn(hermes, services):
    question = "what is on my calendar today?"
    hermes.chat(question, user="2", chat_id=hermes.chat_id + "2")
    hermes.chat(question, chat_type="group", chat_id=hermes.chat_id + "3")
    assert "Dentist" not in str(hermes.model.requests)
    assert services.feed.requests + services.github.requests + services.headset.requests == []
    services.github.outage = Response(status=500)
    hermes.chat(question)
    assert '"Dentist"' in hermes.last_note
