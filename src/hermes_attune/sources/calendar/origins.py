"""Reading every calendar that the options name, side by side."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, as_completed, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import SourceError
from ...services.http import with_secrets
from ...services.profile import Profile
from ...services.threads import spawn
from ...settings.service_sources import CALDAV_PASSWORD, CalendarOptions
from ..response_cache import Kept
from . import caldav, feeds, google
from .entries import Listing, Window

REFRESH_S = 300
REDISCOVER_S = 3_600


@dataclass(frozen=True)
class Origin:
    identity: object
    ttl: float
    load: Callable[[Any], Any]


_Result = tuple[Listing | None, SourceError | None]


def is_local(written: str) -> bool:
    return "://" not in written and "${" not in written


class _Reading:
    """One calendar being read. `name` is that of its last copy, once known."""

    def __init__(self, work: Callable[["_Reading"], _Result]) -> None:
        self.name: object = None
        self.started = time.monotonic()
        self.outcome: Future[_Result] = spawn(partial(work, self), "calendar")


class Origins:
    def __init__(self, options: CalendarOptions, profile: Profile) -> None:
        self._options, self._host = options, profile.host
        self._kept = Kept(profile, "calendar", options.owner)
        self._lock = threading.Lock()
        self._readings: dict[tuple[int, Window], _Reading] = {}

    def read(
        self, window: Window, *, usual: bool, or_last_copy: bool, wait_s: float | None
    ) -> Listing:
        """Raises SourceError if none can be read. Otherwise one that fails gives its last copy.

        So does one that has taken `wait_s`, if there is anything to answer with by then. A window
        other than the `usual` one is kept apart, so that it does not replace that copy.
        """

        def usable(results: list[_Result]) -> bool:
            return any(listing and (or_last_copy or not error) for listing, error in results)

        readings = self._start(window, usual)
        if not readings:
            raise SourceError(
                "no calendar is set up; give calendar.urls or calendar.caldav_url,"
                " or sign in to Hermes' Google Workspace skill"
            )
        urls = zip(readings, self._options.urls, strict=False)
        wait([reading.outcome for reading, written in urls if is_local(written)])
        results = [self._within(each, wait_s) for each in readings]
        if not usable(results):
            for _ in as_completed(each.outcome for each in readings):
                if usable(results := [self._within(each, 0) for each in readings]):
                    break
        if not usable(results):
            raise next(error for _, error in results if error)
        whole = Listing(rows=[], problems=[])
        for listing, error in results:
            if error:
                effect = "may be out of date" if listing else "are missing"
                whole["problems"].insert(0, f"{str(error).partition(';')[0]}, so events {effect}")
            if listing:
                whole["rows"] += listing["rows"]
                whole["problems"] += listing["problems"]
        return whole

    def _start(self, window: Window, usual: bool) -> list[_Reading]:
        """A reading in progress is joined, so that a slow calendar is waited for only once."""
        origins = list(self._all(window))
        with self._lock:
            self._readings = {key: r for key, r in self._readings.items() if not r.outcome.done()}
            for position, make in enumerate(origins):
                if (position, window) not in self._readings:
                    work = partial(self._read, make, window, usual)
                    self._readings[position, window] = _Reading(work)
            return [self._readings[position, window] for position in range(len(origins))]

    def _within(self, reading: _Reading, wait_s: float | None) -> _Result:
        left = None if wait_s is None else reading.started + wait_s - time.monotonic()
        if wait([reading.outcome], left).done:
            return reading.outcome.result()
        return self._kept.last(reading.name), SourceError("one calendar is slow to answer")

    def _read(
        self, make: Callable[[], Origin], window: Window, usual: bool, reading: _Reading
    ) -> _Result:
        try:
            origin = make()
            name = reading.name = (origin.identity, self._options.emails, None if usual else window)
            # A copy from another day covers another window.
            same_day = (self._kept.last(name) or {}).get("day") == window.first.toordinal()

            def load(before: Any) -> Any:
                return {**origin.load(before), "day": window.first.toordinal()}

            return self._kept.get(name, origin.ttl if same_day else 0, load), None
        except SourceError as error:
            return self._kept.last(reading.name), error

    def _all(self, window: Window) -> Iterator[Callable[[], Origin]]:
        for position, written in enumerate(self._options.urls, 1):
            yield partial(self._location, written, f"calendar feed {position}", window)
        if self._options.caldav_url:
            yield partial(self._caldav, window)
        home = self._host.home
        if home and self._options.google and (script := google.find_script(home)):
            yield lambda: Origin("google", REFRESH_S, lambda _: google.read(script, home, window))

    def _location(self, written: str, name: str, window: Window) -> Origin:
        location, emails = with_secrets(written, self._host), self._options.emails
        if feeds.is_feed(location):
            load = partial(feeds.read_feed, location, name, window, emails)
            return Origin(location, REFRESH_S, load)
        home = self._host.home or Path()
        return Origin(location, 0, partial(feeds.read_files, location, home, window, emails))

    def _caldav(self, window: Window) -> Origin:
        login = (
            with_secrets(self._options.caldav_url, self._host),
            with_secrets(self._options.caldav_user, self._host),
            self._host.secret(CALDAV_PASSWORD),
        )
        server = caldav.Server(*login)

        def load(before: object) -> Listing:
            account = self._kept.get(("account", login), REDISCOVER_S, lambda _: server.discover())
            return server.read(account, window, self._options.emails)

        return Origin(login, REFRESH_S, load)
