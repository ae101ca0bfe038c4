"""What iCalendar entries mean: zones, series, cancellations, deadlines and reminders."""

import re
from datetime import UTC, date, datetime, timedelta

import icalendar
import pytest
import recurring_ical_events
from dateutil import rrule
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_attune.sources.calendar import feeds
from hermes_attune.sources.calendar.entries import Window, in_zone
from rig.services.bench import NOW
from rig.services.calendars import AT_TEN, EMPTY, agenda, calendar, component, source_of


def zone(name, offset):
    rules = f"DTSTART:16010101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}"
    return f"BEGIN:VTIMEZONE\nTZID:{name}\nBEGIN:STANDARD\n{rules}\nEND:STANDARD\nEND:VTIMEZONE"


def test_a_series_keeps_its_own_zone_across_a_clock_change(bench):
    bench.zone = "Europe/Berlin"
    weekly = ("DTSTART;TZID=America/New_York:20200106T090000", "DURATION:PT1H", "RRULE:FREQ=WEEKLY")
    assert agenda(bench, component("Sync", *weekly, "LOCATION:Room 4")) == (
        'Mon 2 Mar: 15:00-16:00 "Sync" (Room 4). Mon 9 Mar: 14:00-15:00 "Sync" (Room 4).'
    )


def test_deleted_moved_and_cancelled_instances(bench):
    alarm = "BEGIN:VALARM\nUID:alarm\nTRIGGER:-PT5M\nEND:VALARM"
    rule = ("RRULE:FREQ=DAILY;COUNT=5", "EXDATE:20260303T100000Z")
    moved = ("RECURRENCE-ID:20260304T100000Z", "DTSTART:20260304T150000Z")
    far = ("RECURRENCE-ID:20260306T100000Z", "DTSTART:20270101T100000Z")
    off = ("RECURRENCE-ID:20260305T100000Z", "DTSTART:20260305T100000Z", "STATUS:CANCELLED")
    parts = [component("Daily", *lines, uid="a") for lines in ((*AT_TEN, *rule), moved, far, off)]
    parts[1] = parts[1].replace("UID:a", f"{alarm}\nUID:a")
    assert agenda(bench, *parts) == 'Mon 2 Mar: 10:00-10:30 "Daily". Wed 4 Mar: 15:00 "Daily".'


@pytest.mark.parametrize("place", ["Pacific/Auckland", "UTC", "America/Sao_Paulo"])
def test_dates_and_floating_times_are_the_same_in_every_zone(bench, place):
    bench.zone = place
    assert agenda(
        bench,
        component("Trip", "DTSTART;VALUE=DATE:20260220", "DTEND;VALUE=DATE:20260305"),
        component("Birthday", "DTSTART;VALUE=DATE:19900303", "RRULE:FREQ=YEARLY"),
        component("Over", "DTSTART;VALUE=DATE:20260301", "DTEND;VALUE=DATE:20260302"),
        component("Night", "DTSTART:20260303T230000", "DTEND:20260304T010000"),
    ) == (
        'Mon 2 Mar: all day through Wed 4 Mar "Trip".'
        ' Tue 3 Mar: all day "Birthday"; 23:00-Wed 4 Mar 01:00 "Night".'
    )


@pytest.mark.parametrize(
    ("name", "definition", "shown"),
    [
        ("Eastern Standard Time", "", "17:00"),
        ("europe/berlin", "", "11:00"),
        ("/example.org/2005_1/Europe/Berlin", "", "11:00"),
        (
            '"(UTC+02:00) Athens, Bucharest"',
            zone(r"(UTC+02:00) Athens\, Bucharest", "+0200"),
            "10:00",
        ),
        ('"(UTC-05:00) Eastern Time (US & Canada)"', "", "17:00"),
        ("(UTC+01:00) Amsterdam, Berlin, Bern", "", "11:00"),
        ("GMT+0200", "", "10:00"),
        ("UTC+2", "", "10:00"),
        ("GMT-03", "", "15:00"),
        ("UTC+8", zone("UTC+8", "+0100"), "11:00"),
        ("UTC+05:30", "", "06:30"),
        ('"tzone://Microsoft/Utc"', "", "12:00"),
        ("Customized Time Zone", zone("Customized Time Zone", "+0100"), "11:00"),
        ("Customized Time Zone", zone("Customized Time Zone", "-0300"), "15:00"),
    ],
)
def test_zones_as_calendar_programs_name_them(bench, name, definition, shown):
    event = component("Call", f"DTSTART;TZID={name}:20260302T120000")
    bench.now -= 6 * 3_600
    assert agenda(bench, event, definition) == f'Mon 2 Mar: {shown} "Call".'


def test_an_unknown_zone_is_reported(bench):
    text = agenda(bench, component("Call", "DTSTART;TZID=Mars/Olympus:20260302T120000"))
    assert '12:00 "Call"' in text
    assert 'unknown zone "Mars/Olympus", so its time may be wrong' in text


def test_only_the_owners_own_refusal_hides_an_invitation(bench):
    parts = (
        component("Mine", *AT_TEN, "ATTENDEE;PARTSTAT=DECLINED:MAILTO:Me@Example.com"),
        component("Theirs", *AT_TEN, "ATTENDEE;PARTSTAT=DECLINED:mailto:other@example.com"),
        component("Canceled: Review", *AT_TEN),
    )
    only_theirs = 'Mon 2 Mar: 10:00-10:30 "Theirs".'
    assert agenda(bench, *parts, emails=["me@example.com"]) == only_theirs
    assert agenda(bench, "X-WR-CALNAME:me@example.com", *parts) == only_theirs
    assert "Mine" in agenda(bench, *parts)


def test_deadlines_are_due_overdue_or_done(bench):
    tasks = {
        "Report": ["DTSTART:20260101T000000Z", "DUE:20260302T170000Z"],
        "Rent": ["DUE;VALUE=DATE:20260302"],
        "Taxes": ["DUE;VALUE=DATE:20260227"],
        "Done": ["DUE;VALUE=DATE:20260303", "STATUS:COMPLETED"],
        "Someday": [],
        "Started": ["DTSTART:20260303T090000Z"],
    }
    parts = [component(title, *lines, kind="VTODO") for title, lines in tasks.items()]
    assert agenda(bench, *parts) == (
        'Mon 2 Mar: "Rent" is due; "Report" is due at 17:00. Overdue: "Taxes" (Fri 27 Feb).'
    )
    source = source_of(bench, calendar(*parts))
    assert '"Report" is due at 17:00' in bench.poll(source)
    assert bench.alerts(source) == []


@pytest.mark.parametrize(
    "lines",
    [
        (*AT_TEN, "RRULE:FREQ=FORTNIGHTLY"),
        (*AT_TEN, "RRULE:FREQ=DAILY;INTERVAL=0"),
        (*AT_TEN, "RRULE:FREQ=SECONDLY"),
        (*AT_TEN, "RRULE:FREQ=DAILY", "EXDATE:tomorrow"),
        (*AT_TEN, "RRULE:FREQ=MINUTELY;BYSETPOS=2"),
        (*AT_TEN, "RRULE:FREQ=YEARLY;RSCALE=CHINESE"),
        (*AT_TEN, "RRULE:FREQ=DAILY", "EXRULE:FREQ=WEEKLY"),
        (*AT_TEN, "BEGIN:VALARM"),
        (*AT_TEN, "RRULE FREQ=DAILY"),
        ("DTSTART:2 March",),
        (),
    ],
)
def test_a_series_that_cannot_be_read_is_named_and_costs_only_itself(bench, lines, caplog):
    text = agenda(bench, component("Broken", *lines), component("Fine", *AT_TEN))
    assert text.startswith('Mon 2 Mar: 10:00-10:30 "Fine". Incomplete: "Broken" in my calendar.ics')
    assert '"Broken"' in caplog.text


def test_a_fault_in_a_line_that_is_not_used_costs_nothing(bench):
    task = component("Report", "DUE:20260302T170000Z", "GEO:here", "stray words", kind="VTODO")
    assert agenda(bench, task) == 'Mon 2 Mar: "Report" is due at 17:00.'


def test_a_rule_with_spaces_is_mended(bench):
    rule = "RRULE:FREQ=DAILY;UNTIL=20260306T100000Z;BYDAY=MO, FR;"
    assert agenda(bench, component("Sync", *AT_TEN, rule)) == (
        'Mon 2 Mar: 10:00-10:30 "Sync". Fri 6 Mar: 10:00-10:30 "Sync".'
    )


NOON = "DTSTART;TZID=Europe/Berlin:20260202T120000"
WEEKLY = "RRULE:FREQ=WEEKLY"


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        ((NOON, "RRULE:FREQ=DAILY;UNTIL=20260303"), [2, 3]),
        (("DTSTART;VALUE=DATE:20260224", f"{WEEKLY};UNTIL=20260302T230000Z"), [3]),
        (("DTSTART;VALUE=DATE:20260224", f"{WEEKLY};UNTIL=20260302T235959Z"), []),
        ((NOON, WEEKLY, "EXDATE;TZID=Europe/Berlin:20260302T120000,"), [9]),
        ((NOON, WEEKLY, "EXDATE:", "DTEND:"), [2, 9]),
        ((NOON, f"{WEEKLY};COUNT=-1;X-EVOLUTION-ENDDATE=20270101T000000Z"), [2, 9]),
        (("DTSTART;VALUE=DATE:20200303", "RRULE:RSCALE=GREGORIAN;FREQ=YEARLY;SKIP=FORWARD"), [3]),
        (("DTSTART:2026-03-03T12:00:00.000Z", "RDATE:20260304T1200Z"), [3, 4]),
        ((NOON, "RRULE:FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13"), [13]),
    ],
)
def test_a_series_as_exporters_bend_it(bench, lines, days):
    text = agenda(bench, component("Sync", *lines))
    assert [int(each) for each in re.findall(r"(\d+) Mar:", text)] == days
    assert "Incomplete" not in text


@pytest.mark.parametrize("rule", ["DAILY;BYMONTH=2;BYMONTHDAY=30", "WEEKLY;BYDAY=MO;BYSETPOS=2"])
def test_a_rule_that_never_matches_is_not_followed_to_the_year_9999(bench, rule, monkeypatch):
    years, rebuild = set(), rrule._iterinfo.rebuild
    monkeypatch.setattr(
        rrule._iterinfo, "rebuild", lambda self, *at: years.add(at[0]) or rebuild(self, *at)
    )
    text = agenda(bench, component("Once", *AT_TEN, f"RRULE:FREQ={rule}"))
    assert text == 'Mon 2 Mar: 10:00-10:30 "Once".'
    assert 0 < len(years) < 60


def test_every_way_of_cancelling(bench):
    def series(title, master, instance):
        lines = ("RECURRENCE-ID;TZID=Europe/Berlin:20260302T120000", instance)
        return [component(title, *each, uid=title) for each in ((NOON, WEEKLY, master), lines)]

    assert agenda(
        bench,
        *series("Skipped once", "STATUS:CONFIRMED", "STATUS:CANCELLED"),
        *series("Called off", "STATUS:CANCELLED", "DTSTART:20260303T150000Z"),
        *(component(f"{word} Review", *AT_TEN) for word in ("Abgesagt:", "Declined:", "已取消：")),
    ) == ('Mon 9 Mar: 11:00 "Skipped once".')
    assert agenda(bench, "METHOD:CANCEL", component("Review", *AT_TEN)) == EMPTY


def test_events_that_share_a_uid_are_all_listed_unless_one_is_newer(bench):
    first, second = (component("Bins", f"DTSTART:2026030{day}", uid="a") for day in (3, 4))
    assert agenda(bench, first, second) == 'Tue 3 Mar: all day "Bins". Wed 4 Mar: all day "Bins".'
    newer = second.replace("UID:a", "UID:a\nSEQUENCE:1")
    assert agenda(bench, first, newer) == 'Wed 4 Mar: all day "Bins".'


def test_outlooks_own_busy_status_counts(bench):
    event = component("Maybe", *AT_TEN, "STATUS:CONFIRMED", "X-MICROSOFT-CDO-BUSYSTATUS:TENTATIVE")
    assert agenda(bench, event).endswith('"Maybe" (tentative).')


@pytest.mark.parametrize("start", ["DTSTART:20260301T100000Z", "DTSTART;VALUE=DATE:20260310"])
def test_a_tasks_start_does_not_move_its_deadline(bench, start):
    task = component("Rent", start, "DUE;VALUE=DATE:20260303", kind="VTODO")
    assert agenda(bench, task) == 'Tue 3 Mar: "Rent" is due.'


@settings(max_examples=100)
@given(
    days_ago=st.integers(-30, 500),
    length=st.sampled_from([0, 1, 9, 25, 45, 400]),
    as_duration=st.booleans(),
    rule=st.sampled_from(["", "FREQ=WEEKLY", "FREQ=MONTHLY;COUNT=9", "FREQ=DAILY;UNTIL={until}"]),
    ended_days_ago=st.integers(-5, 90),
)
def test_skipping_old_series_unparsed_loses_nothing(
    days_ago, length, as_duration, rule, ended_days_ago
):
    today, window = datetime.fromtimestamp(NOW, UTC).date(), Window.around(NOW)
    start: date = today - timedelta(days_ago)
    end = f"DURATION:P{length}D" if as_duration else f"DTEND:{start + timedelta(length):%Y%m%d}"
    rule = rule and "RRULE:" + rule.format(until=f"{today - timedelta(ended_days_ago):%Y%m%d}")
    text = calendar(component("Any", f"DTSTART:{start:%Y%m%d}", end, rule)).replace("\r", "")
    whole = recurring_ical_events.of(icalendar.Calendar.from_ical(text))
    expected = [str(each["DTSTART"].dt) for each in whole.between(window.first, window.last)]
    assert [row["start"] for row in feeds.parse(text, "it", ())(window)["rows"]] == expected


@pytest.mark.parametrize(
    ("alarms", "leads"),
    [
        ([], ()),
        (["TRIGGER:-P1D", "TRIGGER;VALUE=DURATION:-PT10M\nDURATION:PT5M"], (600, 86_400)),
        (["TRIGGER:PT0S"], (0,)),
        (["TRIGGER;RELATED=END:-PT45M"], (900,)),
        (["TRIGGER;VALUE=DATE-TIME:20260302T093000Z"], (1_800,)),
        (["ACTION:NONE\nTRIGGER;VALUE=DATE-TIME:19760401T005545Z"], ()),
        (["TRIGGER:PT5M", "TRIGGER:soon", "ACTION:DISPLAY"], ()),
    ],
)
def test_an_event_has_the_leads_of_its_own_reminders(bench, alarms, leads):
    blocks = [f"BEGIN:VALARM\n{each}\nEND:VALARM" for each in alarms]
    text = calendar(component("Call", *AT_TEN), component("Call", *AT_TEN, *blocks))
    listing = feeds.parse(text, "it", ())(Window.around(NOW))
    assert [each.reminders for each in in_zone(listing["rows"], UTC)] == [leads]
    assert listing["problems"] == []
