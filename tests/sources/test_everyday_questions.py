"""Fetching what an everyday message asks for, and no more."""

import re

import pytest

from hermes_attune.store import keys
from rig.conversing import GROUP, GUEST, NOON, OWNER, missing
from rig.services.calendars import calendar, meeting
from rig.services.open_meteo import OpenMeteo

DAY = 86_400
TITLES = ("Dentist", "Therapy", "Flight to Rome", "Q3 budget sync")


@pytest.fixture
def chat(converse, home):
    """It is Tuesday, and each of the next four days has one event."""
    events = (meeting(title, NOON + DAY * day) for day, title in enumerate(TITLES, 1))
    (home / "week.ics").write_bytes(calendar(*events).encode())
    with OpenMeteo(lambda: NOON) as service:
        chat = converse(calendar={"urls": ["week.ics"]}, weather=service.options)
        chat.weather = service
        yield chat


def titles(note):
    return re.findall(r'\d\d:\d\d "([^"]+)"', note)


@pytest.mark.parametrize(
    ("title", "messages"),
    [
        ("Dentist", "where is the dentist?|wann muss ich zum Zahnarzt|歯医者って何時だっけ"),
        ("Dentist", "what appointments are there tomorrow?|明天有什么安排|o que tenho amanhã?"),
        ("Flight to Rome", "¿a qué hora sale mi vuelo?|во сколько у меня самолёт?|我几点的飞机"),
        ("Flight to Rome", "when do I go to Rome?|am I free on Friday?|¿qué tengo el viernes?"),
        ("Q3 budget sync", "when is the budget sync?|has the 12:00 budget sync begun yet?"),
    ],
)
def test_a_question_gets_its_event_alone_in_any_language(chat, title, messages):
    for words in messages.split("|"):
        chat.start_over()
        assert (words, titles(chat.say(words))) == (words, [title])


@pytest.mark.parametrize(
    "words",
    [
        "remind me at 8 to take my pill",
        "olvida mi calendario",
        "where is Rome?",
        "what is the best time to book a flight?",
        "build a calendar widget",
        "check the weather API",
        "I feel a bit under the weather today",
        "who composed the rain song?",
        "heute bin ich müde",
        "сегодня я устал",
        "wie lange darf man nach dem Zahnarzt nichts essen",
    ],
)
def test_a_message_that_asks_for_something_else_gets_nothing(chat, words):
    assert "(data" not in chat.say(words)


@pytest.mark.parametrize("words", ["hace frío?", "necesito chaqueta?", "when is sunset?"])
def test_the_weather_is_asked_for_without_its_name(chat, words):
    assert "\nweather (data, for this message): Now in Leeds" in chat.say(words)


def test_a_question_with_no_stock_phrase_gets_its_day(chat):
    assert titles(chat.say("can I have a lie in tomorrow")) == ["Dentist"]


def test_a_follow_up_goes_on_from_the_question_before(chat):
    asked = ("what's on tomorrow?", "and the day after?", "and the day after that?", "thanks")
    assert [titles(chat.say(each)) for each in asked] == [[each] for each in TITLES[:3]] + [[]]
    assert chat.say("and the day after?") == ""
    chat.say("will it rain on Thursday?")
    note = chat.say("and in Greenwich?")
    assert re.findall(r"in (\w+), England|(\d+) Mar: ", note) == [("Greenwich", ""), ("", "12")]
    assert "calendar" not in chat.say("and on Friday?")


@pytest.mark.parametrize(
    "words",
    [
        "my headache is still there, worse than yesterday",
        "my headache is still there",
        "I'm exhausted today",
        "hoy me duele la espalda",
        "and yesterday?",
    ],
)
def test_a_remark_after_a_weather_question_is_no_follow_up(chat, words):
    assert "weather (data" in chat.say("do I need an umbrella tomorrow?")
    assert "(data" not in chat.say(words)


def test_a_remark_after_a_calendar_question_is_no_follow_up(chat):
    assert titles(chat.say("what's on Thursday?")) == ["Therapy"]
    assert "(data" not in chat.say("I'll rest tomorrow")


def test_a_named_town_takes_the_place_of_home(chat):
    note = chat.say("the weather in Greenwich tomorrow")
    assert re.findall(r"in (\w+), England|(\d+) Mar: ", note) == [("Greenwich", ""), ("", "11")]


def test_an_event_that_is_not_found_is_not_answered_with_the_others(chat):
    note = chat.say("when is my haircut?")
    assert "No title in the next 90 days" in note
    assert titles(note) == []


@pytest.mark.parametrize(
    "words", ["what's on today?", "where is the dentist?", "what's my next meeting?", "#urgency"]
)
def test_an_event_is_in_a_note_once(chat, words):
    chat.now += DAY - 1_200
    assert titles(chat.say(words)).count("Dentist") == 1
    assert "Dentist" not in chat.say(after=61)


def test_every_time_is_in_the_readers_zone(chat):
    chat.profile.store.put(keys.TIMEZONE, "Asia/Tokyo", person="telegram:1")
    chat.now += DAY - 300
    assert 'Coming up (UTC): Wed 11 Mar 12:00-12:30 "Dentist"' in chat.say()
    chat.start_over()
    assert 'Coming up (JST): Wed 11 Mar 21:00-21:30 "Dentist"' in chat.say(**OWNER)
    assert "sunset 02:55 JST" in chat.say("when is sunset?", **OWNER)
    for person, hour in (("telegram:1", "21:00 JST"), ("local", "12:00 UTC")):
        (alert,) = chat.engine.sources.check_alerts(person, chat.now)["calendar"]
        assert hour in alert.text


def test_an_owner_can_share_the_weather_but_not_the_calendar_with_it(chat):
    words = "will it rain when I go to the dentist?"
    assert chat.say(words, **GROUP) == ""
    chat.set(weather=chat.weather.options | {"private": False})
    for who in (GROUP, GUEST):
        assert re.findall(r"\n(\w+) \(data", chat.say(words, **who)) == ["weather"]


def test_a_calendar_that_cannot_be_read_is_not_taken_for_an_empty_one(chat):
    chat.set(calendar={"urls": ["gone.ics"]})
    assert missing(chat.say("what's on tomorrow?")) == "calendar"
