"""Asking a built-in source in plain words, and not hearing its answer twice."""

import subprocess
import sys
import threading

import psutil
import pytest

from hermes_attune.core.errors import SourceError
from hermes_attune.engine.trial import try_source
from hermes_attune.sources.mentions import mentioned
from rig.conversing import GROUP, GUEST, NOON, OWNER, Gauge
from rig.services.bench import write_secrets
from rig.services.calendars import Feed, calendar, meeting
from rig.services.github import GitHub, notification
from rig.services.server import Response, Server

SOURCES = ("notifications", "activity", "system", "health")


@pytest.fixture
def github(home):
    write_secrets(home, ATTUNE_GITHUB_TOKEN=GitHub.TOKEN)
    with GitHub() as server:
        server.notifications = [notification("Flaky upload")]
        yield server


@pytest.mark.parametrize(
    ("source", "messages"),
    [
        ("notifications", "any unread email?|Any GitHub notifications?|check my inbox|new mail?"),
        ("notifications", "how many emails do I have|hab ich neue Mails?|有新邮件吗"),
        ("activity", "what branch am I on|what was I working on?"),
        ("system", "what's eating my RAM"),
        ("health", "what’s my readiness today"),
        (None, "write an email to my landlord|add an unread badge|check email format with a regex"),
        (None, "show notifications in the header"),
    ],
)
def test_a_plain_mention_asks_its_source_and_no_other(source, messages):
    for words in messages.split("|"):
        assert [name for name in SOURCES if mentioned(name, words)] == [source] * bool(source)


def test_a_mention_reaches_only_the_owner_that_the_source_is_tied_to(converse, github):
    chat = converse(notifications={"github_url": github.url, "owner": "telegram:1"})
    for who in (GUEST, GROUP, OWNER | {"sender_id": "3", "chat_id": "33"}, {}):
        assert chat.say("check my inbox", **who) == ""
    assert github.requests == []
    assert "Flaky upload" in chat.say("check my inbox", **OWNER)


def test_the_next_poll_repeats_no_answer_but_still_brings_news(converse, github):
    chat = converse(notifications={"github_url": github.url})
    assert "Flaky upload" in chat.say("check my inbox")
    assert chat.say() == ""
    chat.restart()
    assert chat.say(after=200) == ""
    github.notifications.append(notification("Slow build"))
    assert "2 unread GitHub notifications" in chat.say(after=200)


def test_a_long_answer_is_not_repeated_in_its_shorter_form(converse):
    chat = converse(Gauge(text="level " * 100, topics=["tides"], poll_interval=600))
    assert "level" in chat.say("#tides")
    assert chat.say() == ""


def test_a_question_about_another_day_hides_no_meeting_and_can_be_followed_up(converse, home):
    events = meeting("Standup", NOON + 1_200), meeting("Party", NOON + 3 * 86_400)
    (home / "week.ics").write_bytes(calendar(*events).encode())
    chat = converse(calendar={"urls": ["week.ics"]})
    note = chat.say("am I free tomorrow?", live=False)
    assert "Nothing is in the calendar for Wed 11 Mar." in note
    assert "Standup" in note
    assert "Party" in chat.say("and Friday?", live=False)
    assert '"Party"' in chat.say("when is the party?", live=False)


def test_a_slow_feed_does_not_cost_the_turn_its_other_calendars(converse, home, monkeypatch):
    (home / "week.ics").write_bytes(calendar(meeting("Party", NOON + 86_400)).encode())
    monkeypatch.setattr("hermes_attune.sources.calendar.SHARE_OF_WAIT", 0.001)
    gate = threading.Event()
    with Server(lambda _: gate.wait(60) and Response(calendar())) as slow:
        note = converse(calendar={"urls": [slow.url, "week.ics"]}).say("am I free tomorrow?")
        gate.set()
    assert '"Party". Incomplete: one calendar is slow to answer, so events are missing.' in note


def test_programs_still_running_at_exit_are_ended_and_not_blamed(home, tmp_path):
    hang = "import os, time; open(f'{FOLDER}/{os.getpid()}.pid', 'w'); time.sleep(60)"
    (script := home / "skills/google-workspace/scripts/google_api.py").parent.mkdir(parents=True)
    script.write_text(f"FOLDER = {str(tmp_path)!r}\n{hang}")
    (home / "google_token.json").touch()
    command = {"name": "slow", "command": [sys.executable, str(script)], "poll_interval": 60}
    settings = {"context_sources": {"calendar": True, "custom": [command]}}
    program = f"""
import pathlib, time
from hermes_attune import Attune, Turn
Attune(home={str(home)!r}, settings={settings!r}).prepare(Turn("ok"))
while len(list(pathlib.Path({str(tmp_path)!r}).glob("*.pid"))) < 2:
    time.sleep(0.01)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
    assert not any(psutil.pid_exists(int(each.stem)) for each in tmp_path.glob("*.pid"))


def test_trying_a_source_calls_it_now_unless_it_is_rate_limited(converse):
    with Feed() as feed:
        profile = converse(calendar={"urls": [feed.address]}).profile
        assert "Nothing" in try_source(profile, "calendar")
        feed.text = calendar(meeting("Added", profile.store.clock() + 600))
        feed.outage = Response(status=401)
        with pytest.raises(SourceError, match="401"):
            try_source(profile, "calendar")
        feed.outage = None
        assert "Added" in try_source(profile, "calendar")
        feed.outage = Response(status=429, headers={"Retry-After": 600})
        for _ in range(2):
            with pytest.raises(SourceError, match="limiting"):
                try_source(profile, "calendar")
        assert len(feed.requests) == 4
