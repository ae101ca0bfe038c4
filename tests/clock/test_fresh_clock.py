"""The clock is never stale, and says when Hermes' scheduler keeps other hours."""

import pytest

from hermes_attune.store import keys
from rig.conversing import OWNER


def lines(note):
    return note.split("\n")[1:-1]


def test_a_short_clock_goes_once_the_last_is_over_five_minutes_old(converse):
    chat = converse(time=True)
    assert lines(chat.say()) == ["Local time: Tuesday 2026-03-10 12:00 (UTC+00:00)."]
    notes = [lines(chat.say(after=150)) for _ in range(6)]
    assert notes == [[], [], ["Local time: 12:07."], [], ["Local time: 12:12."], []]


def test_a_message_every_40_minutes_always_has_the_time(converse):
    chat = converse(time=True)
    chat.say()
    notes = [lines(chat.say("has the 16:00 webinar begun yet?", after=2_400)) for _ in range(6)]
    assert all(notes)
    assert notes[-1][-1] == "Local time: 16:00."


def test_the_date_returns_once_compression_removed_it(converse):
    chat = converse(time=True)
    chat.say()
    chat.say(after=600)
    chat.history = chat.history[2:]
    assert "Tuesday 2026-03-10 12:11" in chat.say(after=60)


@pytest.mark.parametrize(
    "words",
    ["every day at 8, send me the news", "remind me at 8", "recuérdame a las 8", "8点提醒我"],
)
def test_a_reminder_is_told_of_a_scheduler_in_another_zone_once(converse, words):
    chat = converse(time=True)
    assert "scheduler" not in chat.say(words, **OWNER)
    # The same as UTC until the spring.
    chat.profile.store.put(keys.TIMEZONE, "Europe/London", person="telegram:1")
    assert "scheduler" not in chat.say("hello", **OWNER)
    assert "Hermes' scheduler runs in another zone (UTC+00:00)" in chat.say(words, **OWNER)
    assert chat.say(words, **OWNER) == ""


@pytest.mark.parametrize("platform", ["cron", "subagent"])
def test_automated_work_gets_the_clock_and_no_nudge(converse, platform):
    note = converse(time=True).say("#frustration remind me", platform=platform)
    assert lines(note) == ["Local time: Tuesday 2026-03-10 12:00 (UTC+00:00)."]
