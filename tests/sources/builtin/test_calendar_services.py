import logging
import re
import socket

import httpx
import pytest

from hermes_attune.core.errors import SourceError
from hermes_attune.services import http
from hermes_attune.sources.calendar.caldav import _same_provider
from rig.services.bench import NOW
from rig.services.calendars import (
    CalDav,
    Feed,
    Radicale,
    calendar,
    component,
    install_google_skill,
    meeting,
)
from rig.services.server import Response, Server

USER = "me@example.com"
DECLINED = f"ATTENDEE;PARTSTAT=DECLINED:mailto:{USER}"


@pytest.fixture
def feed():
    with Feed(calendar(meeting("Standup", NOW + 900), meeting("Spam", NOW, DECLINED))) as server:
        yield server


@pytest.fixture(scope="module")
def radicale(tmp_path_factory):
    with Radicale(tmp_path_factory.mktemp("radicale"), [USER, "new", "tidy"]) as server:
        weekly = ("DTSTART:20250106T140000Z", "DURATION:PT1H", "RRULE:FREQ=WEEKLY")
        work = component("Wöchentlich", *weekly), meeting("Spam", NOW + 60, DECLINED)
        server.add(USER, "work", *work, meeting("Last year", NOW - 365 * 86_400))
        server.add(USER, "tasks", component("Taxes", "DUE;VALUE=DATE:20260304", kind="VTODO"))
        yield server


def caldav(bench, url, user=USER, password=Radicale.PASSWORD):
    bench.secrets(ATTUNE_CALDAV_PASSWORD=password)
    return bench.source("calendar", caldav_url=url, caldav_user=user)


def test_a_feed_is_read_once_for_every_use_and_then_conditionally(bench, feed):
    bench.secrets(WORK_FEED=feed.address)
    source = bench.source("calendar", urls="${WORK_FEED}")
    assert source.remote
    assert bench.ask(source).endswith('Mon 2 Mar: 09:15-09:45 "Standup".')
    assert bench.poll(source) and bench.alerts(bench.source("calendar", urls="${WORK_FEED}"))
    bench.now += 301
    assert "Standup" in bench.ask(source)
    assert [each.status for each in feed.requests] == [200, 304]


def test_an_unchanged_feed_is_expanded_again_as_the_days_pass(bench, feed):
    feed.text = calendar(meeting("Far off", NOW + 20 * 86_400))
    source = bench.source("calendar", urls=[feed.address])
    assert "Far off" not in bench.ask(source)
    bench.now += 0.9 * 86_400
    bench.ask(source)
    bench.now += 7 * 86_400
    assert "Far off" in bench.ask(source)


@pytest.mark.parametrize(
    "outage", [Response(status=404), Response("<html>"), Response(status=429), Response(b"\xff")]
)
def test_a_feeds_address_is_in_no_error_log_or_row(bench, feed, outage, caplog):
    caplog.set_level(logging.DEBUG)
    source = bench.source("calendar", urls=[feed.address])
    text = bench.ask(source)
    bench.now, feed.outage = NOW + 301, outage
    with pytest.raises(SourceError, match="calendar feed 1") as caught:
        bench.alerts(source)
    assert Feed.SECRET not in text + str(caught.value) + caplog.text + bench.stored()


def test_one_failing_calendar_keeps_its_last_copy_and_its_pause(bench, feed):
    (bench.home / "home.ics").write_text(calendar(meeting("Dentist", NOW + 7_200)), newline="")
    source = bench.source("calendar", urls=[feed.address, "home.ics", "${UNSET_FEED}"])
    before = bench.alerts(source)
    feed.outage = Response(status=429, headers={"Retry-After": 3_600})
    bench.now += 301
    assert [each.key for each in bench.alerts(source)] == [each.key for each in before] != []
    text = bench.ask(source)
    for part in ("Standup", "Dentist", "may be out of date", "UNSET_FEED is not set"):
        assert part in text
    assert len(feed.requests) == 2


def test_a_silent_feed_is_not_waited_for_again_at_once(bench, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT_S", 0.1)
    (bench.home / "home.ics").write_text(calendar(meeting("Dentist", NOW + 7_200)), newline="")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        source = bench.source("calendar", urls=[address, "home.ics"])
        first = bench.ask(source)
        assert '"Dentist". Incomplete: calendar feed 1 did not answer' in first
        monkeypatch.setattr(http, "TIMEOUT_S", 0.2)  # a second wait would name the new limit
        assert bench.ask(source) == first
        bench.now += 181
        assert "within 0.2 s" in bench.ask(source)


@pytest.mark.parametrize(
    ("declared", "title", "written"),
    [
        ("ISO-8859-1", "Café", "Café".encode("latin-1")),
        ("ISO-8859-1", "Café 会議", "Café 会議".encode()),
        ("ISO-8859-1", "Café 会議", b"Caf\xe9 " + "会議".encode()),
        ('"Shift_JIS"', "会議", "会議".encode("shift_jis")),
        ("windows-1251", "Обед", "Обед".encode("cp1251")),
        ("utf8mb4", "会議", "会議".encode()),
    ],
)
def test_a_feed_may_declare_a_legacy_encoding(bench, feed, declared, title, written):
    body = calendar(meeting("?", NOW + 60)).encode().replace(b"?", written)
    feed.outage = Response(body, headers={"Content-Type": f"text/calendar; charset={declared}"})
    assert bench.ask(bench.source("calendar", urls=[feed.address])).endswith(f'"{title}".')


def test_a_question_about_other_days_does_not_fetch_the_feed_again(bench, feed):
    feed.text = calendar(meeting("Dentist", NOW + 60 * 86_400))
    source = bench.source("calendar", urls=[feed.address])
    bench.poll(source)
    assert "Dentist" in bench.ask(source, words="what is on 1 May?")
    assert len(feed.requests) == 1
    feed.text, bench.now = calendar(), NOW + 301
    assert "Dentist" not in bench.ask(source, words="what is on 1 May?")


def test_a_feed_is_asked_under_a_name_that_office_365_accepts(bench, feed):
    feed.outage = Response(status=500)
    with pytest.raises(SourceError, match=r"500.*publish the calendar again"):
        bench.ask(bench.source("calendar", urls=[feed.address]))
    agent = feed.requests[0].headers["User-Agent"]
    assert re.fullmatch(r"Mozilla/5\.0 \(X11.*\) Chrome/\d+[\d.]* hermes-attune", agent)


def test_a_feed_from_a_chat_is_never_a_file_or_on_this_machine(bench, feed, monkeypatch):
    (path := bench.home / "home.ics").write_text(feed.text, newline="")
    for address, message in ((feed.address, "private network"), (str(path), "not a valid http")):
        with pytest.raises(SourceError, match=message):
            bench.ask(bench.source("calendar", public_urls=[address]))
    assert not feed.requests
    monkeypatch.setattr(http, "is_public", lambda _: True)
    assert "Standup" in bench.ask(bench.source("calendar", public_urls=[feed.address]))


@pytest.mark.parametrize("quirk", ["lists itself", "needs multiget"])
def test_caldav_as_icloud_and_feishu_speak_it(bench, quirk):
    with CalDav({"work": [meeting("Standup", NOW + 900)]}, quirk) as server:
        assert bench.ask(caldav(bench, server.url)).endswith(' 09:15-09:45 "Standup".')
    assert any(b"multiget" in each.body for each in server.requests) == (quirk == "needs multiget")


@pytest.mark.parametrize("failure", [Response(status=500), Response(status=400), Response("<a")])
def test_one_failing_caldav_calendar_does_not_fail_the_account(bench, failure):
    with CalDav({"work": [meeting("Standup", NOW + 900)], "team": failure}) as server:
        text = bench.ask(caldav(bench, server.url))
    assert '"Standup". Incomplete: the calendar "team" cannot be read (the ' in text


def test_googles_working_locations_are_not_events(bench):
    day = {"start": "2026-03-03", "end": "2026-03-04", "location": "", "description": ""}
    events = [day | {"summary": each} for each in ("Home", "Leeds (Office)", "Office move")]
    timed = {"summary": "Home", "start": "2026-03-03T17:00:00Z", "end": "2026-03-03T18:00:00Z"}
    install_google_skill(bench.home, [*events, timed])
    text = bench.ask(bench.source("calendar"))
    assert text.endswith('. Tue 3 Mar: all day "Office move"; 17:00-18:00 "Home".')


def test_a_feeds_address_without_its_scheme_is_not_shown_as_a_missing_file(bench, feed):
    source = bench.source("calendar", urls=[f"127.0.0.1:{feed.port}/{Feed.SECRET}.ics"])
    with pytest.raises(SourceError, match="add https://") as caught:
        bench.ask(source)
    assert Feed.SECRET not in str(caught.value)


def test_no_calendar_at_all_is_an_error(bench):
    with pytest.raises(SourceError, match=r"give calendar\.urls"):
        bench.ask(bench.source("calendar"))


@pytest.mark.parametrize("path", ["", "/.well-known/caldav", f"/{USER}/"])
def test_caldav_finds_every_calendar_of_the_account(bench, radicale, path):
    assert bench.ask(caldav(bench, radicale.url + path)).partition(". ")[2] == (
        'Mon 2 Mar: 14:00-15:00 "Wöchentlich". Wed 4 Mar: "Taxes" is due.'
        ' Mon 9 Mar: 14:00-15:00 "Wöchentlich".'
    )
    assert Radicale.PASSWORD not in bench.stored()


def test_caldav_reads_one_calendar_by_its_address(bench, radicale):
    text = bench.ask(caldav(bench, f"{radicale.url}/{USER}/tasks"))
    assert text.endswith('. Wed 4 Mar: "Taxes" is due.')
    assert "Wöchentlich" not in text


def test_a_deleted_caldav_calendar_does_not_hide_the_others(bench, radicale):
    radicale.add("tidy", "kept", meeting("Kept", NOW + 7_200))
    radicale.add("tidy", "old")
    source = caldav(bench, radicale.url, "tidy")
    assert "Incomplete" not in bench.ask(source)
    radicale.remove("tidy", "old")
    bench.now += 301
    assert '"Kept". Incomplete: the calendar "tidy/old" cannot be read' in bench.ask(source)


@pytest.mark.parametrize(
    ("user", "password", "message"),
    [
        (USER, "wrong", "401 Unauthorized; check calendar.caldav_user"),
        (USER, "", "add ATTUNE_CALDAV_PASSWORD"),
        ("new", Radicale.PASSWORD, "has 0 calendars"),
    ],
)
def test_caldav_errors_name_the_fix(bench, radicale, user, password, message):
    with pytest.raises(SourceError, match=message):
        bench.ask(caldav(bench, radicale.url, user, password))
    assert "Taxes" in bench.ask(caldav(bench, radicale.url))


@pytest.mark.parametrize(
    "response", [Response("<html/>"), Response('<!DOCTYPE a [<!ENTITY b "c">]><a/>', 207)]
)
def test_a_server_that_is_not_caldav_is_an_error(bench, response):
    with (
        Server(lambda _: response) as server,
        pytest.raises(SourceError, match="not answer in Cal"),
    ):
        bench.ask(caldav(bench, server.url))


@pytest.mark.parametrize(
    ("home", "other", "trusted"),
    [
        ("https://caldav.icloud.com", "https://p07-caldav.icloud.com:443/1/", True),
        ("https://example.com", "https://dav.example.com/", True),
        ("https://example.com", "http://example.com/", False),
        ("https://example.com", "https://badexample.com/", False),
        ("https://one.example.com", "https://two.example.com/", False),
    ],
)
def test_which_hosts_may_be_sent_a_caldav_password(home, other, trusted):
    assert _same_provider(httpx.URL(home), httpx.URL(other)) is trusted


GOOGLE_EVENTS = [
    {"summary": "Standup", "start": "2026-03-02T10:15:00+01:00", "end": "2026-03-02T09:45:00Z"},
    {"summary": "休み", "start": "2026-03-03", "end": "2026-03-04", "status": "confirmed"},
    {"summary": "Off", "start": "2026-03-03", "end": "2026-03-04", "status": "cancelled"},
]


def test_the_google_skill_is_used_where_signed_in_and_shared_events_come_once(bench, feed):
    install_google_skill(bench.home, GOOGLE_EVENTS, token="")
    assert "休み" not in bench.ask(bench.source("calendar", urls=[feed.address]))
    install_google_skill(bench.home, GOOGLE_EVENTS)
    assert "休み" not in bench.ask(bench.source("calendar", urls=[feed.address], google=False))
    assert bench.ask(bench.source("calendar", urls=[feed.address])).endswith(
        '. Mon 2 Mar: 09:15-09:45 "Standup". Tue 3 Mar: all day "休み".'
    )


@pytest.mark.parametrize(
    ("events", "token", "message"),
    [([], "expired", "Token is invalid"), ({"error": 1}, "{}", "did not print a list")],
)
def test_a_failing_google_skill_is_an_error(bench, events, token, message):
    install_google_skill(bench.home, events, token)
    with pytest.raises(SourceError, match=message):
        bench.ask(bench.source("calendar"))
