"""What a busy calendar answers to a question about particular days."""

from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_attune.sources.days import named_days
from hermes_attune.text.keywords import fold
from rig.services.bench import NOW
from rig.services.calendars import Feed, calendar, component, meeting
from rig.services.server import Response

WEDNESDAY = datetime(2026, 3, 4, 15)
DAY = 86_400
BUSY = calendar(
    *(meeting(f"Routine {hour}", NOW + hour * 3_600, "RRULE:FREQ=DAILY") for hour in range(-1, 7)),
    meeting("Launch party", NOW + 11 * DAY + 9 * 3_600),
    meeting("Dentist", NOW + 45 * DAY),
    meeting("Board meeting", NOW + 20 * DAY),
    component("Retreat", "DTSTART;VALUE=DATE:20260227", "DTEND;VALUE=DATE:20260304"),
)


def days(words, now=WEDNESDAY):
    spans = named_days(fold(words), now)
    return " ".join("-".join(dict.fromkeys(f"{d.day}.{d.month}" for d in span)) for span in spans)


@pytest.mark.parametrize(
    ("expected", "messages"),
    [
        ("4.3", "what's on today|how does my day look|heute Morgen|esta mañana|今日の予定"),
        ("5.3", "tomorrow's meetings|was steht morgen an|mañana por la mañana|завтра|明天"),
        ("5.3", "anything before 5pm tomorrow|my next meeting tomorrow|free until 11 tomorrow"),
        ("6.3", "the day after tomorrow|am I free Fri?|el viernes|na sexta|в пятницу|周五|金曜"),
        ("6.3 13.3", "what's on next Friday|nächsten Freitag|下周五"),
        ("27.2", "what did I have last Friday"),
        ("4.3 11.3", "on Wednesday"),
        ("4.3-8.3", "this week|diese Woche"),
        ("9.3-15.3", "next week|la semana que viene|на следующей неделе|来週"),
        ("16.3-22.3", "the week after next|in two weeks"),
        ("7.3-8.3", "this weekend|周末"),
        ("4.3-6.3", "what's due by Friday|the next 2 days"),
        ("5.3-7.3", "Thursday to Saturday|5-7 March|March 5th to 7th"),
        ("14.4", "14 April|Apr 14th|2026-04-14|am 14.4.|14 de abril|14 апреля|4月14日|4/14"),
        ("4.3 3.4", "on 3/4"),
        ("2.4", "anything on the 2nd?"),
        ("2.3", "what did I have on the 2nd"),
        ("1.5-31.5", "in May"),
        ("", "my next meeting|may I see my calendar|I sat down|am I on call 24/7|31 February"),
    ],
)
def test_the_days_that_a_message_names(expected, messages):
    assert {each: days(each) for each in messages.split("|")} == dict.fromkeys(
        messages.split("|"), expected
    )


def test_tomorrow_after_midnight_and_a_date_in_the_new_year():
    assert days("tomorrow", datetime(2026, 3, 4, 0, 30)) == "4.3-5.3"
    assert named_days("3 january", datetime(2026, 12, 25))[0].first == date(2027, 1, 3)


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [
                "0",
                "13",
                "31",
                "99",
                "/",
                ".",
                "-",
                "2099",
                "in",
                "the",
                "next",
                "by",
                "feb",
                "th",
                "days",
                "月",
                "日",
            ]
        )
    )
)
def test_no_wording_breaks_the_reading(parts):
    for text in (" ".join(parts), "".join(parts)):
        assert all(first <= last for first, last in named_days(text, WEDNESDAY))


@pytest.fixture
def feed():
    with Feed(BUSY) as server:
        yield server


@pytest.fixture
def ask(bench, feed):
    source = bench.source("calendar", urls=[feed.address])
    return lambda words, *topics: bench.ask(source, *topics, words=words)


def test_the_days_before_it_do_not_crowd_out_the_day_that_is_asked_for(ask):
    assert "Launch party" not in ask("what's coming up?")
    answer = ask("what's on next Friday?")
    assert answer.startswith("Calendar for Fri 6 Mar and Fri 13 Mar, times in UTC. Fri 6 Mar: ")
    assert answer.endswith('18:00-18:30 "Launch party".')
    assert 'Tue 3 Mar: all day "Retreat"' in ask("tomorrow?")
    assert "Retreat" not in ask("Wednesday?")
    assert ask("1 January 2026") == "Nothing is in the calendar for Thu 1 Jan."


def test_days_beyond_two_weeks_and_hours_that_are_over(ask):
    assert "Dentist" in ask("anything on 16 April?")
    assert "Routine -1" not in ask("what's on today?")
    assert "Routine -1" in ask("what did I have today?")


def test_a_message_gets_no_day_but_those_it_names(ask):
    answer = ask("move the party on 13 March")
    assert "Launch party" in answer
    assert "Mon 2 Mar" not in answer


def test_an_event_is_found_by_its_title(ask):
    assert ask("when is the dentist?", "look-up").endswith('Thu 16 Apr: 09:00-09:30 "Dentist".')
    assert "Routine" not in ask("when is the dentist?")
    assert ask("when is the next eclipse?", "look-up") is None
    assert "Board" not in ask("when is my next meeting?")


def test_a_new_question_is_answered_from_the_last_copy_while_the_feed_is_down(ask, bench, feed):
    ask("today?")
    feed.outage, bench.now = Response(status=500), bench.now + 600
    answer = ask("Friday?")
    assert "Routine" in answer
    assert answer.endswith("so events may be out of date.")
