"""Calendars in files, in folders of files and at feed addresses.

Each stays in memory once read, so that a question about other days parses nothing twice.
"""

import codecs
import encodings
import json
import re
import threading
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from ...core.errors import SourceError
from ...services.http import Refused, Service
from ...text.json_fields import at
from ...text.phrases import plain
from .entries import Listing, Window, joined
from .extra import MissingExtra

MAX_MB = 20
MAX_FILES = 5_000
# Some Office 365 tenants answer 500 unless the name has a browser's platform and version.
_AGENT = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64) Chrome/139.0.0.0 hermes-attune"}

Parsed = Callable[[Window], Listing]


def parse(text: str, name: str, emails: Collection[str]) -> Parsed:
    try:
        from . import ics
    except ImportError:
        raise MissingExtra from None
    return ics.Calendar(text, name, emails).listing


class Feed:
    def __init__(self, url: str, name: str, emails: Collection[str], *, public_only: bool) -> None:
        url = re.sub(r"(?i)^webcals?://", "https://", url)
        fix = "copy its address again"
        self._service = Service(name, url, fix=fix, max_mb=MAX_MB, public_only=public_only)
        # Google puts the owner's address in the path of a private feed.
        self._emails = [*emails, *re.findall(r"/ical/([^/]+@[^/]+)/private", unquote(url).lower())]
        self._lock = threading.Lock()
        self._parsed: Parsed | None = None
        self._validators: dict[str, str] = {}
        self._read_at = 0.0

    def read(self, window: Window, now: float, max_age: float, stored: Any) -> Any:
        """`stored` is this window's listing from before, with its validators, or None."""
        with self._lock:
            if not (self._parsed and 0 <= now - self._read_at < max_age):
                self._fetch(self._validators if self._parsed else at(stored, "validators") or {})
                self._read_at = now
            if self._parsed is None:  # not modified since another process read it
                return stored
            return self._parsed(window) | {"validators": self._validators}

    def _fetch(self, validators: dict[str, str]) -> None:
        name = self._service.name
        reply = self._service.request(headers=_AGENT | validators, allow=(500,))
        if reply.status == 500:
            raise Refused(f"{name} answered 500; if that lasts, publish the calendar again", 500)
        if reply.status != 304 or not validators:
            text = _text(reply.body, name, reply.headers.get("Content-Type", ""))
            self._parsed, self._validators = parse(text, name, self._emails), reply.validators


class Files:
    def __init__(self, location: str, home: Path, emails: Collection[str]) -> None:
        if location.lower().startswith("file:"):
            location = url2pathname(urlsplit(location).path)
        self._path, self._emails = home / Path(location).expanduser(), emails
        # No part of it may be shown, as it may be a feed's secret address.
        if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?/", location) and not self._path.exists():
            raise SourceError("an entry of calendar.urls is no file; if it is a feed, add https://")
        self._lock = threading.Lock()
        self._parsed: tuple[list[int], list[Parsed]] = ([], [])

    def stamp(self) -> list[int]:
        """Changes whenever a file does."""
        name = _name(self._path)
        try:
            statuses = [file.stat() for file in self._files()]
        except OSError as error:
            raise SourceError(f"cannot read {name}: {error.strerror}") from None
        if not 0 < len(statuses) <= MAX_FILES:
            raise SourceError(f"the folder {name} must hold from 1 to {MAX_FILES:,} .ics files")
        if (size := sum(status.st_size for status in statuses)) > MAX_MB * 1024 * 1024:
            raise SourceError(f"{name} is over the limit of {MAX_MB} MB")
        return [size, sum(status.st_mtime_ns + status.st_ino for status in statuses)]

    def read(self, window: Window) -> Listing:
        with self._lock:
            if (stamp := self.stamp()) != self._parsed[0]:
                files = self._files()
                self._parsed = stamp, [self._parse(each, alone=len(files) == 1) for each in files]
            return joined(each(window) for each in self._parsed[1])

    def _files(self) -> list[Path]:
        return sorted(self._path.rglob("*.[iI][cC][sS]")) if self._path.is_dir() else [self._path]

    def _parse(self, file: Path, *, alone: bool) -> Parsed:
        try:
            if not file.is_file():
                raise SourceError(f"{_name(file)} is not a file")
            return parse(_text(file.read_bytes(), _name(file)), _name(file), self._emails)
        except OSError as error:
            problem = f"cannot read {_name(file)}: {error.strerror}"
        except MissingExtra:
            raise
        except SourceError as error:
            problem = str(error)
        if alone:
            raise SourceError(problem)
        return lambda _: Listing(rows=[], problems=[problem])


def _name(path: Path) -> str:
    return plain(path.name, 40)


def _as_latin(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("attune-latin", _as_latin)


def _text(data: bytes, name: str, content_type: str = "") -> str:
    if data.startswith(b"PK\x03\x04"):
        raise SourceError(f"{name} is a zip archive; unpack it and name the .ics file")
    charset = re.sub(r'(?i).*?(?:charset="?([\w-]+).*|$)', r"\1", content_type).lower()
    declared = getattr(encodings.search_function(charset), "name", "utf")
    # Servers declare Latin-1 by default, also for UTF-8, so it only says what other bytes mean.
    latin = declared in ("iso8859-1", "cp1252", "ascii")
    encoding = json.detect_encoding(data) if latin or declared.startswith("utf") else declared
    if encoding.startswith("utf-8"):  # lines are folded by bytes, which can split a character
        data = re.sub(rb"\r?\n[ \t]", b"", data)
    return data.decode(encoding, "attune-latin" if latin else "replace")
