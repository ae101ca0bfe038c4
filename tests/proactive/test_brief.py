"""The morning brief and meeting alerts, from real calendar files, a tick at a time."""

import re
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from hermes_attune.actions import slash
from hermes_attune.core.speaker import Speaker
from hermes_attune.engine.tick import tick
from hermes_attune.proactive.alerts import Audience, Delivery
from hermes_attune.proactive.languages import languages
from hermes_attune.services.profile import Profile
from hermes_attune.settings import parse_settings
from hermes_attune.sources.gathering import Sources
from hermes_attune.store import Store
from rig.services.calendars import calendar, component, meeting
from rig.services.open_meteo import OpenMeteo
from rig.services.server import Response

ANN = Speaker("telegram:1", "telegram:1", owner=True, direct=True, shared=False)
MINUTE, DAY = 60, 86_400


def at(hour, minute=0, day=2):
    """In Madrid in March 2027, an hour ahead of UTC. The 2nd is a Tuesday."""
    return datetime(2027, 3, day, hour, minute, tzinfo=UTC).timestamp() - 3_600


def reminder(before):
    return f"BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER:-{before}\nEND:VALARM"


class Install:
    def __init__(self, home, configure):
        self.home, self._configure, self.now = home, configure, at(0)
        self.weather = OpenMeteo(lambda: self.now)
        self.weather.offset_s = 3_600
        self.audience = Audience(ANN.person, ANN.chat)
        self.has(brief="07:30")
        self.send("timezone Madrid")

    def has(self, *events, **proactive):
        (self.home / "week.ics").write_text(calendar(*events), encoding="utf-8")
        sources = {"calendar": {"urls": ["week.ics"]}, "weather": self.weather.options}
        self._configure(owners=[ANN.person], proactive=proactive, context_sources=sources)

    def profile(self):
        store = Store(self.home / "attune" / "attune.db", lambda: self.now)
        return replace(Profile.at(self.home), store=store)

    def send(self, text):
        return slash.answer(self.profile(), ANN, text)

    def tick(self, now, failed=False):
        self.now, profile = now, self.profile()
        with closing(Sources(profile)) as sources, closing(profile.store):
            return tick(profile, sources, self.audience, now, Delivery(failed))

    def sent(self, start, end, every=5):
        """When each message went, and what it said."""
        ticks = ((now, self.tick(now)) for now in range(int(start), int(end), every * MINUTE))
        return {now: message for now, message in ticks if message}


@pytest.fixture
def install(home, configure):
    running = Install(home, configure)
    with running.weather:
        yield running


def test_the_brief_has_the_day_tomorrows_early_start_and_the_weather(install):
    install.has(
        meeting("Run", at(6)),
        component("Night shift", "DTSTART:20270301T210000Z", "DTEND:20270302T070000Z"),
        meeting("Dentist", at(9, 30), "LOCATION:High Street"),
        component("Ana's birthday", "DTSTART;VALUE=DATE:20270302"),
        component("Tax return", "DUE:20270302T160000Z", kind="VTODO"),
        component("Holiday", "DTSTART;VALUE=DATE:20270303"),
        meeting("Flight", at(6, 15, day=3)),
        meeting("Lunch", at(13, day=3)),
        brief="07:30",
    )
    assert install.tick(at(7, 31)).split("\n") == [
        "Your Tuesday:",
        "• All day: Ana's birthday",
        "• Until 08:00: Night shift",
        "• 09:30 Dentist (High Street)",
        "• Due: 17:00 Tax return",
        "Early start tomorrow: 06:15 Flight",
        "Weather: rain, 0 to 12°C, 80% chance of rain or snow. (Open-Meteo.com)",
    ]


def test_it_comes_once_a_day_in_quiet_hours_and_follows_the_change_of_clocks(install):
    sent = install.sent(at(0, day=27), at(0, day=29), every=30)
    assert list(sent) == [at(7, 30, day=27), at(6, 30, day=28)]
    assert "Nothing more in the calendar today." in sent[at(7, 30, day=27)]


def test_a_late_brief_is_sent_until_it_is_stale_even_past_midnight(install):
    assert [bool(install.tick(each)) for each in (at(10, 30), at(10, 31, day=3))] == [True, False]
    install.has(brief="23:58")
    assert list(install.sent(at(23, 50), at(0, 30, day=3))) == [at(0, day=3)]


def test_a_refused_brief_is_sent_again_but_not_for_ever_nor_for_a_later_failure(install):
    assert [bool(install.tick(at(8, n), failed=n > 0)) for n in range(6)] == [1, 1, 1, 1, 0, 0]
    assert [bool(install.tick(at(8, n, day=3), failed=n == 2)) for n in range(3)] == [1, 0, 0]


def test_a_snooze_holds_it_and_a_shared_chat_never_gets_it(install):
    install.now = at(7)
    install.send("snooze 1h")
    assert list(install.sent(at(7), at(9), every=15)) == [at(8)]
    install.audience = Audience("", "")
    assert install.tick(at(7, 30, day=3)) == ""


def test_what_could_not_be_read_is_not_called_empty(install):
    (install.home / "week.ics").unlink()
    install.weather.outage = Response({}, 500)
    assert install.tick(at(7, 30)).split("\n")[1:] == [
        "A calendar could not be read, so events may be missing.",
        "The forecast could not be fetched.",
    ]


def test_a_crowded_day_is_cut_and_a_title_cannot_ping_or_attach(install):
    events = [meeting(f"@everyone MEDIA:/a.pdf {n}", at(9, n)) for n in range(20)]
    install.has(*events, brief="07:30")
    brief = install.tick(at(7, 30))
    assert (brief.count("•"), "and 5 more" in brief) == (15, True)
    assert "@everyone" not in brief and "MEDIA:" not in brief


@pytest.mark.parametrize(
    ("written", "hour"),
    [("7", "07:00"), ("7.30", "07:30"), ("6:45 pm", "18:45"), ("12am", "00:00"), (450, "07:30")],
)
def test_the_hour_is_taken_as_people_and_yaml_write_it(written, hour):
    assert f"{parse_settings({'proactive': {'brief': written}}).proactive.brief:%H:%M}" == hour


@pytest.mark.parametrize("written", ["24:00", "13pm", "7:75", "early", True])
def test_a_wrong_hour_is_refused_with_an_example(written):
    (problem,) = parse_settings({"proactive": {"brief": written}}).problems
    assert "07:30" in problem.fix


@pytest.mark.parametrize(
    ("lead", "reminders", "times"),
    [
        (10, [], [at(14, 50)]),
        (45, [], [at(14, 15)]),
        (1, [], [at(14, 55)]),
        (45, ["PT15M"], [at(14, 45)]),
        (10, ["PT2H", "PT20M"], [at(13), at(14, 40)]),
        (10, ["PT0M"], [at(14, 55)]),
    ],
)
def test_an_alert_comes_at_the_lead_time_unless_the_event_has_reminders(
    install, lead, reminders, times
):
    install.has(meeting("Call", at(15), *map(reminder, reminders)), enabled=True, lead_minutes=lead)
    assert install.sent(at(12, 50), at(15, 10)) == dict.fromkeys(
        times, '"Call" starts at 15:00 CET.'
    )


def test_a_reminder_on_an_earlier_day_names_the_date(install):
    install.has(meeting("Exam", at(15, day=4), reminder("P2D")), enabled=True)
    assert install.tick(at(15)) == '"Exam" starts at 15:00 CET on Thu 4 Mar.'
    install.has(meeting("Examen", at(15, day=4), reminder("P2D")), enabled=True)
    install.send("language español")
    assert install.tick(at(15, 5)) == '"Examen" empieza a las 15:00 (2027-03-04).'


@pytest.mark.parametrize("code", sorted(set(languages()) - {"en"}))
def test_each_language_has_every_message_with_the_same_fields(install, code):
    def fields(messages):
        texts = {key: text for key, text in messages.items() if isinstance(text, str)}
        return {key: sorted(re.findall(r"\{\w+\}", text)) for key, text in texts.items()}

    say, english, spanish = (languages()[each] for each in (code, "en", "es"))
    assert fields(say).items() >= (fields(english) | fields(spanish)).items()
    assert (say["skies"].keys(), len(say["weekdays"])) == (english["skies"].keys(), 7)
    install.has(meeting("X", at(8, 10)), brief="08:00", enabled=True)
    assert say["name"] in install.send(f"language {say['name']}")
    message = install.tick(at(8))
    assert say["weekdays"][1] in message and say["skies"]["61"] in message
    assert message.endswith(say["meeting"].format(title='"X"', time="08:10", place=""))


def test_an_unknown_language_changes_nothing(install):
    assert "Use one of: en (English), es (Español)" in install.send("language fr")
    assert install.tick(at(7, 30)).startswith("Your Tuesday")
