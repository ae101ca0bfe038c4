"""Calendars in files, in folders of files and at feed addresses."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ...core.errors import SourceError
from ...text.files import UnreadableFile, decode
from ...text.phrases import plain
from .entries import Listing, Window
from .extra import MissingExtra

MAX_MB = 20
MAX_FILES = 5_000
_BYTE_FOLD = re.compile(rb"\r?\n[ \t]")


def expand(text: str, name: str, window: Window, emails: Collection[str]) -> Listing:
    try:
        from . import ics
    except ImportError:
        raise MissingExtra from None
    return ics.read(text, name, window, emails)


def is_feed(location: str) -> bool:
    return "://" in location and not location.lower().startswith("file:")


def read_feed(
    url: str, name: str, window: Window, emails: Collection[str], before: dict[str, Any] | None
) -> dict[str, Any]:
    """A listing, with what makes the next request conditional."""
    from ...services.http import Service

    url = re.sub(r"(?i)^webcals?://", "https://", url)
    current = before if before and before["day"] == window.first.toordinal() else {}
    feed = Service(name, url, fix="copy its address again", max_mb=MAX_MB)
    reply = feed.request(headers=current.get("validators"))
    if reply.status == 304 and current:
        return current
    charset = re.search(r"charset=\"?([\w-]+)", reply.headers.get("Content-Type", ""), re.I)
    text = _text(reply.body, name, charset[1] if charset else "")
    # Google puts the owner's address in the path of a private feed.
    own = [*emails, *re.findall(r"/ical/([^/]+@[^/]+)/private", unquote(url).lower())]
    listing = expand(text, name, window, own)
    return {**listing, "day": window.first.toordinal(), "validators": reply.validators}


def read_files(
    location: str, home: Path, window: Window, emails: Collection[str], before: Any
) -> dict[str, Any]:
    """A listing, with a stamp by which unchanged files are not parsed again."""
    path = _path(location, home)
    try:
        files = sorted(path.rglob("*.[iI][cC][sS]")) if path.is_dir() else [path]
        statuses = [file.stat() for file in files]
    except OSError as error:
        raise SourceError(f"cannot read {_name(path)}: {error.strerror}") from None
    if not 0 < len(files) <= MAX_FILES:
        raise SourceError(f"the folder {_name(path)} must hold from 1 to {MAX_FILES:,} .ics files")
    if (size := sum(status.st_size for status in statuses)) > MAX_MB * 1024 * 1024:
        raise SourceError(f"{_name(path)} is over the limit of {MAX_MB} MB")
    changed = sum(status.st_mtime_ns + status.st_ino for status in statuses)
    stamp = [window.first.toordinal(), size, changed]
    if before and before["stamp"] == stamp:
        return dict(before)
    whole = Listing(rows=[], problems=[])
    for file in files:
        try:
            listing = expand(_file_text(file), _name(file), window, emails)
        except SourceError as error:
            if len(files) == 1 or isinstance(error, MissingExtra):
                raise
            listing = Listing(rows=[], problems=[str(error)])
        whole["rows"] += listing["rows"]
        whole["problems"] += listing["problems"]
    return {**whole, "stamp": stamp}


def _path(location: str, home: Path) -> Path:
    if location.lower().startswith("file:"):
        from urllib.request import url2pathname

        location = url2pathname(urlsplit(location).path)
    path = home / Path(location).expanduser()
    # No part of it may be shown, as it may be a feed's secret address.
    if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?/", location) and not path.exists():
        raise SourceError("an entry of calendar.urls is no file; if it is a feed, add https://")
    return path


def _name(path: Path) -> str:
    return plain(path.name, 40)


def _file_text(path: Path) -> str:
    if not path.is_file():
        raise SourceError(f"{_name(path)} is not a file")
    try:
        return _text(path.read_bytes(), _name(path))
    except OSError as error:
        raise SourceError(f"cannot read {_name(path)}: {error.strerror}") from None


def _text(data: bytes, name: str, charset: str = "") -> str:
    if data.startswith(b"PK\x03\x04"):
        raise SourceError(f"{name} is a zip archive; unpack it and name the .ics file")
    # Lines are folded by bytes, which can split a UTF-8 character. A zero byte means UTF-16.
    if b"\0" not in data[:64]:
        data = _BYTE_FOLD.sub(b"", data)
    try:
        return decode(data, name)
    except UnreadableFile as error:
        try:
            return decode(data.decode(charset or "ascii").encode(), name)
        except (LookupError, ValueError):
            raise SourceError(str(error)) from None
