"""iCalendar text, a feed, real Radicale, and a stand-in for the Google Workspace skill."""

import json
import socket
import subprocess
import sys
import time
import uuid
import zlib
from datetime import UTC, datetime

import httpx

from .server import Response, Server

AT_TEN = ("DTSTART:20260302T100000Z", "DTEND:20260302T103000Z")
EMPTY = "Nothing more is in the calendar until the end of Sun 15 Mar."
_SKILL_SCRIPT = """\
import argparse, os, pathlib, sys
parser = argparse.ArgumentParser()
parser.add_argument("service", choices=["calendar"])
parser.add_argument("action", choices=["list"])
for flag in ("--start", "--end", "--max", "--calendar"):
    parser.add_argument(flag)
parser.parse_args()
home = pathlib.Path(os.environ["HERMES_HOME"])
if (home / "google_token.json").read_text() == "expired":
    sys.exit("Token is invalid. Re-run setup.")
print((home / "google_events.json").read_text(encoding="utf-8"))
"""


def utc(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y%m%dT%H%M%SZ}"


def component(title, *lines, kind="VEVENT", uid=None):
    head = [f"BEGIN:{kind}", f"UID:{uid or uuid.uuid4()}", "DTSTAMP:20260101T000000Z"]
    return "\n".join([*head, f"SUMMARY:{title}", *lines, f"END:{kind}"])


def meeting(title, start, *lines):
    """Half an hour from a Unix time."""
    return component(title, f"DTSTART:{utc(start)}", f"DTEND:{utc(start + 1800)}", *lines)


def calendar(*parts):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//attune//tests//EN", *parts]
    return "\n".join([*lines, "END:VCALENDAR", ""]).replace("\n", "\r\n")


def source_of(bench, content, **options):
    path = bench.home / "my calendar.ics"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return bench.source("calendar", urls=[str(path)], **options)


def agenda(bench, *parts, **options):
    """Without its first sentence, if it lists anything."""
    text = bench.ask(source_of(bench, calendar(*parts), **options))
    return text.partition(". ")[2] if text.startswith("Calendar") else text


class Feed(Server):
    SECRET = "private-8f3a91c2d7e04b56"

    def __init__(self, text=""):
        super().__init__()
        self.text = text or calendar()
        self.address = f"{self.url}/ical/me%40example.com/{self.SECRET}/basic.ics"

    def answer(self, request):
        tag = f'"{zlib.crc32(self.text.encode())}"'
        if request.headers["If-None-Match"] == tag:
            return Response(status=304)
        return Response(self.text, headers={"ETag": tag, "Content-Type": "text/calendar"})


class CalDav(Server):
    """What hosted servers do and Radicale does not. A calendar is its events, or a Response."""

    def __init__(self, calendars, quirk=""):
        super().__init__()
        self.calendars, self.quirk = calendars, quirk

    def answer(self, request):
        if request.method == "PROPFIND":
            links = ("d:current-user-principal", "c:calendar-home-set")
            found = {"/": "".join(f"<{each}><d:href>/</d:href></{each}>" for each in links)}
            for name in self.calendars if request.headers["Depth"] == "1" else ():
                kind = "<d:resourcetype><d:collection/><c:calendar/></d:resourcetype>"
                found[f"/{name}/"] = f"{kind}<d:displayname>{name}</d:displayname>"
            return self._multistatus(found)
        if isinstance(events := self.calendars[request.path.strip("/")], Response):
            return events
        found = {request.path[:-1]: "<c:calendar-data/>"} if self.quirk == "lists itself" else {}
        for number, event in enumerate([] if b"VTODO" in request.body else events):
            href = f"{request.path}{number}.ics"
            given = self.quirk != "needs multiget" or f">{href}<".encode() in request.body
            found[href] = f"<c:calendar-data>{calendar(event) * given}</c:calendar-data>"
        return self._multistatus(found)

    def _multistatus(self, found):
        responses = "".join(
            f"<d:response><d:href>{href}</d:href><d:propstat><d:prop>{properties}</d:prop>"
            "</d:propstat></d:response>"
            for href, properties in found.items()
        )
        names = 'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
        return Response(f"<d:multistatus {names}>{responses}</d:multistatus>", 207)


class Radicale:
    """The real server. Each of `users` has PASSWORD."""

    PASSWORD = "pässword-for-tests"

    def __init__(self, folder, users):
        (folder / "users").write_text("".join(f"{u}:{self.PASSWORD}\n" for u in users), "utf-8")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url = f"http://{address}"
        options = {
            "config": "",
            "hosts": address,
            "auth-type": "htpasswd",
            "auth-htpasswd-filename": folder / "users",
            "auth-htpasswd-encryption": "plain",
            "auth-delay": 0,
            "storage-filesystem-folder": folder / "collections",
        }
        arguments = [part for name, value in options.items() for part in (f"--{name}", str(value))]
        log = folder / "radicale.log"
        with log.open("wb") as output:
            command = [sys.executable, "-m", "radicale", *arguments]
            self._process = subprocess.Popen(command, stdout=output, stderr=output)
        self._client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        deadline = time.monotonic() + 120
        while b"server ready" not in log.read_bytes():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise AssertionError(log.read_text("utf-8"))
            time.sleep(0.05)

    def add(self, user, name, *components):
        """Make a calendar that holds these. Returns its address."""
        login, path = (user, self.PASSWORD), f"/{user}/{name}/"
        self._client.request("MKCALENDAR", path, auth=login).raise_for_status()
        for each in components:
            item = f"{path}{uuid.uuid4()}.ics"
            self._client.put(item, content=calendar(each), auth=login).raise_for_status()
        return self.url + path

    def remove(self, user, name):
        self._client.delete(f"/{user}/{name}/", auth=(user, self.PASSWORD)).raise_for_status()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.close()
        self._process.kill()
        self._process.wait()


def install_google_skill(home, events, token="{}"):
    """A script with the skill's command line, which prints `events`."""
    scripts = home / "skills" / "productivity" / "google-workspace" / "scripts"
    scripts.mkdir(parents=True, exist_ok=True)
    (scripts / "google_api.py").write_text(_SKILL_SCRIPT, encoding="utf-8")
    (home / "google_events.json").write_text(json.dumps(events, ensure_ascii=False), "utf-8")
    if token:
        (home / "google_token.json").write_text(token, encoding="utf-8")
