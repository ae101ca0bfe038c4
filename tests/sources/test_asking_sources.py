"""Asking a built-in source in plain words, and not hearing its answer twice."""

import pytest
from conversing import GROUP, GUEST, NOON, OWNER, Gauge

from hermes_attune.sources.protocol import SourceError
from hermes_attune.sources.toolkit.mentions import mentioned
from hermes_attune.sources.trial import try_source
from rig.services.bench import write_secrets
from rig.services.calendars import Feed, calendar, meeting
from rig.services.github import GitHub, notification
from rig.services.server import Response

SOURCES = ("notifications", "calendar", "activity", "system", "health", "weather")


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
        ("calendar", "how does my week look|¿qué tengo el viernes?|what did I have yesterday?"),
        ("activity", "what branch am I on|what was I working on?"),
        ("system", "what's eating my RAM"),
        ("health", "what’s my readiness today"),
        ("weather", "when is sunset?"),
        (None, "write an email to my landlord|add an unread badge|check email format with a regex"),
        (None, "show notifications in the header|build a calendar widget|check the weather API"),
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


def test_trying_a_source_calls_it_now_unless_it_is_rate_limited(converse):
    with Feed() as feed:
        workspace = converse(calendar={"urls": [feed.address]}).workspace
        assert "Nothing" in try_source(workspace, "calendar")
        feed.text = calendar(meeting("Added", workspace.store.clock() + 600))
        feed.outage = Response(status=401)
        with pytest.raises(SourceError, match="401"):
            try_source(workspace, "calendar")
        feed.outage = None
        assert "Added" in try_source(workspace, "calendar")
        feed.outage = Response(status=429, headers={"Retry-After": 600})
        for _ in range(2):
            with pytest.raises(SourceError, match="limiting"):
                try_source(workspace, "calendar")
        assert len(feed.requests) == 4
