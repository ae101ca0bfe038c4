"""Reading every calendar that the options name, side by side."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, as_completed, wait
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import SourceError
from ...services.http import with_secrets
from ...services.profile import Profile
from ...services.threads import spawn
from ...settings.sources import CALDAV_PASSWORD, CalendarOptions
from ..response_cache import Kept, is_afresh
from . import caldav, feeds, google
from .entries import Listing, Window, joined

REFRESH_S = 300
REDISCOVER_S = 3_600


class Origin(NamedTuple):
    identity: object
    load: Callable[[Any], Any]
    """Is given the stored copy, if that is of the same days and stamp."""
    ttl: float = REFRESH_S
    stamp: Callable[[], list[int]] = list


_Result = tuple[Listing | None, SourceError | None]


def is_local(written: str) -> bool:
    return "://" not in written and "${" not in written


class _Reading(NamedTuple):
    name: object
    """That of its last copy."""
    started: float
    outcome: Future[_Result]


class Origins:
    def __init__(self, options: CalendarOptions, profile: Profile) -> None:
        self._options, self._host, self._clock = options, profile.host, profile.store.clock
        self._kept = Kept(profile, "calendar", options.owner)
        self._lock = threading.Lock()
        self._readings: dict[object, _Reading] = {}
        self._feed = cache(partial(feeds.Feed, emails=options.emails))
        self._files = cache(partial(feeds.Files, emails=options.emails))

    def read(
        self, window: Window, *, usual: bool, or_last_copy: bool, wait_s: float | None
    ) -> Listing:
        """Raises SourceError if none can be read. Otherwise one that fails gives its last copy.

        So does one that has taken `wait_s`, if there is anything to answer with by then. A window
        other than the `usual` one is kept apart, so that it does not replace that copy.
        """

        def usable(results: list[_Result]) -> bool:
            return any(listing and (or_last_copy or not error) for listing, error in results)

        readings = [self._start(make, window, usual) for make in self._all(window, usual)]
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
        whole = joined(listing for listing, _ in results if listing)
        for listing, error in results:
            if error:
                effect = "may be out of date" if listing else "are missing"
                whole["problems"].insert(0, f"{str(error).partition(';')[0]}, so events {effect}")
        return whole

    def _start(self, make: Callable[[], Origin], window: Window, usual: bool) -> _Reading:
        """A reading in progress is joined, so that a slow calendar is waited for only once."""
        try:
            origin = make()
        except SourceError as error:
            (failed := Future[_Result]()).set_result((None, error))
            return _Reading(None, 0, failed)
        name = (origin.identity, self._options.emails, None if usual else window)
        with self._lock:
            self._readings = {key: r for key, r in self._readings.items() if not r.outcome.done()}
            if name not in self._readings:
                outcome = spawn(partial(self._read, origin, name, window), "calendar")
                self._readings[name] = _Reading(name, time.monotonic(), outcome)
            return self._readings[name]

    def _within(self, reading: _Reading, wait_s: float | None) -> _Result:
        left = None if wait_s is None else reading.started + wait_s - time.monotonic()
        if wait([reading.outcome], left).done:
            return reading.outcome.result()
        return self._kept.last(reading.name), SourceError("one calendar is slow to answer")

    def _read(self, origin: Origin, name: object, window: Window) -> _Result:
        last = self._kept.last(name)
        try:
            # A copy from another day covers another window.
            marks = {"day": window.first.toordinal(), "stamp": origin.stamp()}
            same = last if last and all(last.get(key) == marks[key] for key in marks) else None
            ttl = origin.ttl if same else 0
            return self._kept.get(name, ttl, lambda _: origin.load(same) | marks), None
        except SourceError as error:
            return last, error

    def _all(self, window: Window, usual: bool) -> Iterator[Callable[[], Origin]]:
        options, home = self._options, self._host.home
        # Whoever asks about other days is answered from the feed as it was last read.
        max_age = 0 if usual or is_afresh() else REFRESH_S
        for at, written in enumerate((*options.urls, *options.public_urls), 1):
            yield partial(self._location, written, at, window, max_age)
        if options.caldav_url:
            yield partial(self._caldav, window)
        if home and options.google and (script := google.find_script(home)):
            yield lambda: Origin("google", lambda _: google.read(script, home, window))

    def _location(self, written: str, position: int, window: Window, max_age: float) -> Origin:
        location, public = with_secrets(written, self._host), position > len(self._options.urls)
        if public or ("://" in location and not location.lower().startswith("file:")):
            feed = self._feed(location, f"calendar feed {position}", public_only=public)
            return Origin(location, partial(feed.read, window, self._clock(), max_age))
        files = self._files(location, self._host.home or Path())
        return Origin(location, lambda _: files.read(window), math.inf, files.stamp)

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

        return Origin(login, load)
