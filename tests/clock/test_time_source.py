"""The clock, and each person's zone."""

from datetime import UTC, datetime

import pytest

from hermes_attune.actions import slash
from hermes_attune.core.speaker import Speaker
from rig.conversing import GUEST, OWNER

HOUR = 3_600


def at(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def test_a_new_date_is_sent_with_its_weekday(converse):
    chat = converse(time=True)
    chat.now = at(2026, 3, 10, 23, 58)
    chat.say()
    assert "Wednesday 2026-03-11 00:03" in chat.say(after=300)


def test_a_gap_is_stated_after_a_restart(converse):
    chat = converse(time=True)
    chat.say()
    chat.restart()
    note = chat.say("continue", after=14 * HOUR)
    assert "The previous message was 14 hours ago; re-check facts" in note
    assert chat.say(after=60) == ""


def test_a_new_conversation_has_no_gap(converse):
    chat = converse(time=True)
    chat.say()
    chat.start_over()
    assert "17:00 (UTC+00:00).\n" in chat.say(after=5 * HOUR)


def test_a_gap_is_read_from_the_history_where_we_have_no_record(converse):
    chat = converse(time=True)
    chat.history = [{"role": "assistant", "content": "Hi", "timestamp": chat.now - 72 * HOUR}]
    assert "3 days ago" in chat.say()


@pytest.mark.parametrize(
    "text", ["what time is it?", "remind me in 20 minutes", "现在几点", "Wie spät ist es?"]
)
def test_a_message_that_needs_the_minute_gets_it(converse, text):
    chat = converse(time=True)
    chat.say()
    assert "12:25" in chat.say(text, after=1_500)


def test_the_users_zone_counts_and_not_the_servers(converse):
    chat = converse(time=True, zone="Asia/Shanghai")
    chat.now = at(2026, 3, 10, 3)
    assert "Tuesday 2026-03-10 11:00 (Asia/Shanghai, UTC+08:00).\n" in chat.say()


def test_travel_moves_one_persons_clock(converse):
    chat = converse(time=True)
    chat.say(**OWNER)
    traveller = Speaker("telegram:1", "telegram:11", owner=True, direct=True, shared=False)
    reply = slash.answer(chat.profile, traveller, "timezone new york")
    assert reply == "Your time zone is now America/New_York."
    assert "08:00 (America/New_York, UTC-04:00)" in chat.say(**OWNER)
    chat.start_over()
    assert "12:00 (UTC+00:00)" in chat.say(**GUEST)


def test_the_end_of_daylight_saving_is_sent(converse):
    chat = converse(time=True, zone="Europe/Berlin")
    chat.now = at(2026, 10, 25, 0, 50)
    assert "02:50 (Europe/Berlin, UTC+02:00)" in chat.say()
    assert "02:10 (Europe/Berlin, UTC+01:00)" in chat.say(after=1_200)
