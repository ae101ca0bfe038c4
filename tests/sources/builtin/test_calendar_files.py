"""Reading calendar files and folders, however they were saved."""

import sys

import icalendar
import pytest

from hermes_attune.core.errors import SourceError
from hermes_attune.sources import calendar as package
from hermes_attune.sources.calendar import feeds
from rig.services.bench import NOW
from rig.services.calendars import AT_TEN, EMPTY, calendar, component, meeting, source_of

CLEAN = calendar(component("Café 会議", *AT_TEN))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\r\n", "\n"),
        CLEAN.replace("\r\n", "\r"),
        CLEAN.replace("\r\n", "\r\n\r\n"),
        CLEAN.replace("\r\n", "  \r\n"),
        CLEAN.replace("BEGIN:VEVENT", "begin:vevent").replace("DTSTART", "dtstart"),
        CLEAN.encode().replace("会".encode(), b"\xe4\r\n \xbc\x9a"),
        "Exported today\r\n" + CLEAN + CLEAN,
    ],
    ids=range(10),
)
def test_a_file_reads_the_same_however_it_was_saved(bench, content):
    assert bench.ask(source_of(bench, content)).endswith('. Mon 2 Mar: 10:00-10:30 "Café 会議".')


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not an iCalendar"),
        ("<html>Sign in</html>", "a web page"),
        (CLEAN[:-30], "cut short"),
        (b"PK\x03\x04", "zip archive"),
        (b" " * (2**20 + 1), "limit of 1 MB"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_an_error_and_never_an_empty_calendar(bench, content, message, monkeypatch):
    monkeypatch.setattr(feeds, "MAX_MB", 1)
    with pytest.raises(SourceError, match=message):
        bench.alerts(source_of(bench, content))


def test_a_folder_is_read_and_edits_show_at_once(bench):
    folder = bench.home / "calendars" / "work"
    folder.mkdir(parents=True)
    (folder / "a.ics").write_text(calendar(), newline="")
    source = bench.source("calendar", urls="calendars")
    assert bench.ask(source) == EMPTY
    (folder / "B.ICS").write_bytes(CLEAN.encode())
    assert "Café" in bench.ask(source)
    assert "Café" in bench.ask(bench.source("calendar", urls=[(folder / "B.ICS").as_uri()]))


def test_a_missing_extra_gives_the_install_line(bench, monkeypatch):
    monkeypatch.delattr(package, "ics", raising=False)
    monkeypatch.delitem(sys.modules, f"{package.__name__}.ics", raising=False)
    monkeypatch.setitem(sys.modules, "icalendar", None)
    with pytest.raises(SourceError, match="pip install icalendar"):
        bench.ask(source_of(bench, CLEAN))


def test_a_byte_that_is_not_utf_8_costs_only_its_letter(bench):
    text = calendar(meeting("会議 für", NOW + 60), meeting("Caf?", NOW + 7_200))
    answer = bench.ask(source_of(bench, text.encode().replace(b"Caf?", b"Caf\xe9")))
    assert '"会議 für"; 11:00-11:30 "Caf\ufffd". Incomplete: ' in answer
    assert "save it as UTF-8" in answer


def test_new_questions_parse_nothing_twice(bench, monkeypatch):
    weekly = component("Choir", *AT_TEN, "RRULE:FREQ=WEEKLY")
    source = source_of(bench, calendar(weekly, meeting("Dentist", NOW + 60 * 86_400)))
    bench.ask(source)
    monkeypatch.setattr(feeds, "parse", None)
    assert 'Fri 1 May: 09:00-09:30 "Dentist"' in bench.ask(source, words="when is the dentist?")
    monkeypatch.setattr(icalendar.Calendar, "from_ical", None)
    assert 'Mon 7 Sep: 10:00-10:30 "Choir"' in bench.ask(source, words="what is on 7 September?")
