"""What an owner can change from a chat, and what nobody can."""

import os
import shlex
import socket

import pytest

from hermes_attune import Turn
from hermes_attune.actions import slash
from hermes_attune.actions.settings import CHAT_KEYS, save_secret
from hermes_attune.cli.sources import doctor_checks
from hermes_attune.core.speaker import Speaker
from hermes_attune.engine.trial import try_source
from hermes_attune.hermes import compat, cron, failures
from hermes_attune.plugin.hooks import _is_stray_command
from hermes_attune.services import http
from hermes_attune.services.profile import Profile
from hermes_attune.sources.calendar import extra
from hermes_attune.store import journal
from rig.services.calendars import Feed, calendar, meeting
from rig.services.open_meteo import OpenMeteo
from rig.services.server import Response, Server

ANN = Speaker("telegram:1", "telegram:1", owner=True, direct=True, shared=False)
BOB = Speaker("telegram:2", "telegram:2", owner=True, direct=True, shared=False)
GUEST = Speaker("telegram:3", "telegram:3", owner=False, direct=True, shared=False)
IN_A_GROUP = Speaker("telegram:1", "telegram:-5", owner=True, direct=False, shared=False)


class Chat:
    def __init__(self, home):
        self.home, self.profile = home, Profile.at(home)

    def send(self, text, speaker=ANN):
        return slash.answer(self.profile, speaker, text)

    @property
    def files(self):
        return {path.name: path.read_text() for path in self.home.iterdir() if path.is_file()}

    @property
    def sources(self):
        return self.profile.settings().context_sources


@pytest.fixture
def chat(home, configure):
    with OpenMeteo() as service:
        weather = service.options | {"place": "", "enabled": False}
        configure(owners=["telegram:1", "telegram:2"], context_sources={"weather": weather})
        (home / ".env").write_text("API_KEY=sk-very-secret\n")
        yield Chat(home)


@pytest.fixture
def feed(chat, monkeypatch):
    """A feed on loopback, which is let through as if it were on the internet."""
    monkeypatch.setattr(http, "is_public", lambda address: address == "127.0.0.1")
    with Feed(calendar(meeting("Dentist", chat.profile.store.clock() + 7_200))) as server:
        yield server


@pytest.fixture
def connections(monkeypatch):
    """Names resolve by this table alone, and only a test's own loopback server can be reached."""
    tried, connect, resolve = [], socket.socket.connect, socket.getaddrinfo

    def connect_if_ours(self, address):
        if address[1] not in connect_if_ours.ports:
            tried.append(address)
            raise ConnectionRefusedError
        return connect(self, address)

    def resolve_locally(host, port, family=0, type=0, proto=0, flags=0):
        name = host.decode() if isinstance(host, bytes) else host
        address = {"localhost": "127.0.0.1", "nas.example": "192.168.1.20"}.get(name, name)
        return resolve(address, port, family, type, proto, flags | socket.AI_NUMERICHOST)

    connect_if_ours.ports = set()
    monkeypatch.setattr(socket.socket, "connect", connect_if_ours)
    monkeypatch.setattr(socket, "getaddrinfo", resolve_locally)
    return tried, connect_if_ours.ports


def test_help_names_every_action_and_a_slip_is_pointed_to_one(chat):
    listing = chat.send("help", GUEST)
    assert all(f"/attune {name} " in listing for name in slash.ACTIONS)
    assert "did you mean calendar?" in chat.send("calender https://example.com/secret.ics")


def test_the_line_that_a_guest_is_given_makes_them_an_owner_beside_the_others(chat, command):
    said = chat.send("", GUEST)
    assert "You are telegram:3, not an owner." in said and "telegram:2" not in said
    assert command(*shlex.split(said.split("`")[1])[2:])[0] == 0
    assert chat.profile.settings().owners == ("telegram:1", "telegram:2", "telegram:3")


@pytest.mark.parametrize("speaker", [GUEST, IN_A_GROUP])
def test_only_an_owner_in_private_changes_the_install(chat, speaker):
    before = chat.files
    for text in ("set signals off", "weather Leeds", "calendar off", "alerts on", "sources"):
        assert chat.send(text, speaker).startswith("Only an owner")
    assert chat.files == before


def test_settings_are_saved_as_people_type_them(chat):
    for text in (
        "set quiet_hours 23:00–07:00",
        "set Proactive.Daily-Cap = 5",
        "set signals.disabled urgency, fatigue",
        "set markers off",
        "set units imperial",
    ):
        assert chat.send(text).startswith("Saved"), text
    settings = chat.profile.settings()
    assert (settings.proactive.quiet_hours.end.hour, settings.proactive.daily_cap) == (7, 5)
    assert (settings.signals.disabled, settings.markers.enabled) == (("urgency", "fatigue"), False)
    assert (chat.sources.weather.units, chat.sources.weather.enabled) == ("imperial", False)
    chat.send("set signals.disabled none")
    assert chat.profile.settings().signals.disabled == ()
    assert "from 0 to 100" in chat.send("set daily_cap lots")


@pytest.mark.parametrize("key", CHAT_KEYS)
def test_every_key_that_a_chat_may_set_exists_and_refuses_free_text(chat, key):
    said = chat.send(f"set {key} something")
    assert said.startswith("Nothing was changed: ") and "no such setting" not in said


@pytest.mark.parametrize(
    "text",
    [
        "set owners telegram:3",
        "set owners.0 telegram:3",
        "set context_sources.recall.owner telegram:3",
        "set context_sources.recall {owner: 'telegram:3'}",
        "set context_sources.custom [{name: x, command: id}]",
        "set context_sources.calendar.urls /srv/private.ics",
        "set context_sources.weather.forecast_url http://nas.example",
        "set signals {custom: {a: {patterns: [x], nudge: y}}}",
        "set proactive.desktop true",
        "set retention_days 1",
        "set units ${API_KEY}",
        "set",
        "weather ${API_KEY}",
        "weather {forecast_url: 'http://nas.example'}",
        "calendar /srv/private.ics",
        "calendar file:///srv/private.ics",
        "calendar ${API_KEY}",
        "calendar https://example.com/${API_KEY}",
        "calendar https://example.com/a' OTHER='b",
        "calendar http://127.0.0.1:8080/a.ics",
        "calendar http://localhost/a.ics",
        "calendar http://2130706433/a.ics",
        "calendar http://[::1]/a.ics",
        "calendar http://[::ffff:10.0.0.1]/a.ics",
        "calendar http://169.254.10.10/a.ics",
        "calendar webcal://nas.example/a.ics",
        "calendar https://example.com@10.0.0.1/a.ics",
    ],
)
def test_no_command_file_address_secret_or_owner_can_be_named(chat, connections, text):
    before = chat.files
    said = chat.send(text)
    assert said.startswith(("Nothing was changed", "Send /attune")) and "very-secret" not in said
    assert (chat.files, connections[0]) == (before, [])


def test_a_feed_that_later_redirects_to_a_private_address_is_not_followed(chat, feed, connections):
    tried, ports = connections
    ports.add(feed.port)
    assert "was read" in chat.send(f"calendar {feed.address}")
    feed.outage = Response(status=302, headers={"Location": "http://nas.example/a.ics"})
    with pytest.raises(http.SourceError, match="private network"):
        try_source(chat.profile, "calendar")
    assert tried == []


def test_a_calendar_is_tried_kept_secret_tied_to_its_adder_and_erased(chat, feed):
    said = [chat.send(f"calendar {feed.address}") for _ in range(2)] + [chat.send("sources")]
    assert "Dentist" in try_source(chat.profile, "calendar")
    assert [name for name, text in chat.files.items() if Feed.SECRET in text] == [".env"]
    assert Feed.SECRET not in "".join(said) and "calendar: on" in said[-1]
    assert (len(chat.sources.calendar.public_urls), chat.sources.calendar.owner) == (1, ANN.person)
    assert "another owner" in chat.send("calendar off", BOB)
    chat.send("calendar off")
    assert chat.files[".env"] == "API_KEY=sk-very-secret\n"
    assert not chat.sources.calendar.enabled


def test_a_page_that_is_no_calendar_is_not_saved(chat, feed):
    before = chat.files
    with Server(lambda request: Response("<html>Sign in</html>")) as page:
        assert chat.send(f"calendar {page.url}/week").startswith("Nothing was changed: ")
    assert chat.files == before


def test_the_weather_names_the_place_that_it_found(chat):
    assert "knows no place" in chat.send("weather Nowhereatall")
    assert not chat.sources.weather.enabled
    assert "Portland, Maine, US" in chat.send("weather Portland, Maine")
    assert (chat.sources.weather.enabled, chat.sources.weather.place) == (True, "Portland, Maine")
    assert [chat.send(f"weather {each}") for each in ("off", "on")] == [
        "The weather is off.",
        "The weather is on.",
    ]


def test_help_says_that_wrong_corrects_a_marker(chat):
    (line,) = (each for each in chat.send("help").splitlines() if each.startswith("/attune wrong"))
    assert "WHAT YOU MEANT" in line and "marker" in line


def test_why_shows_errors_and_wrong_settings_to_owners_alone(chat):
    dropped = {
        "marker 1": "the call failed: AuthError: no credit for ann@example.com",
        "setting config.yaml": "/home/ann/.hermes/config.yaml is not valid YAML",
        "calendar": "only for an owner",
    }
    for speaker in (ANN, GUEST):
        details = {"elapsed_ms": 1, "dropped": dropped}
        journal.record(chat.profile.store, Turn("hi", turn_id=speaker.person), speaker, "", details)
    assert all(reason in chat.send("why") for reason in dropped.values())
    assert chat.send("why", GUEST).splitlines()[-2:] == [
        "left out: marker 1: the call failed",
        "left out: calendar: only for an owner",
    ]


def test_an_unreadable_stores_path_is_not_shown_to_a_guest(chat):
    (chat.home / "attune" / "attune.db").mkdir(parents=True)
    assert str(chat.home) in chat.send("why")
    assert chat.send("why", GUEST) == "The journal cannot be read."


def test_forgetting_does_not_bring_back_an_old_failure(chat):
    try:
        from json import missing  # noqa: F401
    except ImportError as error:
        failures.record(error)
    assert "(cannot import name 'missing' from 'json')" in chat.send("why", GUEST)
    journal.record(chat.profile.store, Turn("hi"), ANN, "", {"elapsed_ms": 1, "dropped": {}})
    chat.send("forget")
    assert chat.send("why") == "No turn of yours is recorded here."


def test_doctor_misses_the_calendar_packages_for_a_feed_from_a_chat(chat, configure, monkeypatch):
    configure(context_sources={"calendar": {"public_urls": ["${FEED}"]}})
    monkeypatch.setattr(extra, "is_installed", lambda: False)
    assert ("fail", extra.ADVICE) in [(c.status, c.detail) for c in doctor_checks(chat.profile)]


def test_what_root_creates_goes_to_the_homes_owner(chat, monkeypatch):
    given = {}
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(os, "chown", lambda path, *to, **_: given.update({path.stat().st_ino: to}))
    save_secret(chat.profile, "TOKEN", "new")
    monkeypatch.setattr(cron, "jobs", list)
    monkeypatch.setattr(compat, "create_job", lambda *_, **__: None)
    cron.register(chat.home, "local")
    owner = (chat.home.stat().st_uid, chat.home.stat().st_gid)
    for name in (".env", "scripts", f"scripts/{cron.SCRIPT}"):
        assert given.get((chat.home / name).stat().st_ino) == owner, name


@pytest.mark.parametrize(
    ("text", "is_command"),
    [
        ("/attune@my_bot why", True),
        ("/attune weather New York", True),
        ("/attune wrong the one that retries uploads", True),
        ("what does /attune do?", False),
        ("/attune/notes.txt is missing", False),
    ],
)
def test_a_command_that_reaches_the_model_is_known_whatever_its_length(text, is_command):
    assert _is_stray_command(Turn(text, platform="telegram", chat_id="1")) == is_command


@pytest.mark.parametrize("quiet", ["mute", "snooze 2h"])
def test_the_brief_is_not_promised_to_someone_who_asked_for_quiet(
    chat, configure, monkeypatch, quiet
):
    configure(owners=[ANN.person], proactive={"brief": "07:30"})
    monkeypatch.setattr(cron, "jobs", lambda: [{"deliver": ANN.chat}])
    monkeypatch.setattr(cron, "chats_of", lambda deliver: [("telegram", "1")])
    assert "Nothing is sent" not in chat.send("brief")
    chat.send(quiet)
    assert "Nothing is sent for now" in chat.send("brief")
