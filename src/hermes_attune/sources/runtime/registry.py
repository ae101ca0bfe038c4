"""The sources that are on, following the settings as they change."""

import logging
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module

from ...core.errors import SourceError
from ...services.profile import Profile
from ...settings.sources import STEP_SOURCES, CustomOptions, SourceOptions, SourcesSettings
from ...text.safe import describe_error, quote_safe, without_secrets
from .registered import Registered, register

RETRY_LOADING_S = 60.0

logger = logging.getLogger(__name__)


@dataclass
class _Loading:
    options: SourceOptions
    started: float
    finished: threading.Event
    entry: Registered | None = None
    error: str = "it is still loading"


class Registry:
    def __init__(self, profile: Profile, extra: Iterable[object] = ()) -> None:
        self._profile = profile
        self._extra = [register(source) for source in extra]
        names = [entry.name for entry in self._extra]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"source {twice}: two sources have this name")
        self.given = frozenset(names)
        self._lock = threading.Lock()
        self._followed: SourcesSettings | None = None
        self._loads: dict[str, _Loading] = {}

    def current(self, wait_s: float = 0.0) -> tuple[list[Registered], dict[str, str]]:
        """The usable sources, and why each of the others that are on is not."""
        with self._lock:
            self._follow(self._profile.settings().context_sources)
            loads = dict(self._loads)
        entries, broken = [], {}
        for name, load in loads.items():
            if load.entry is None:
                load.finished.wait(max(0.0, load.started + wait_s - time.monotonic()))
            if load.entry:
                entries.append(load.entry)
            else:
                broken[name] = load.error
        return entries + self._extra, broken

    def _follow(self, settings: SourcesSettings) -> None:
        if settings is self._followed and not any(map(_worth_retrying, self._loads.values())):
            return
        before, self._loads, self._followed = self._loads, {}, settings
        for name, options in settings.by_name().items():
            if options.enabled and name not in (*STEP_SOURCES, *self.given):
                load = before.get(name)
                if load is None or load.options != options or _worth_retrying(load):
                    load = _load(name, options, self._profile)
                self._loads[name] = load


def load_one(name: str, options: SourceOptions, profile: Profile, wait_s: float) -> Registered:
    """Whether it is on or off. Raises SourceError."""
    load = _load(name, options, profile)
    load.finished.wait(wait_s)
    if load.entry is None:
        raise SourceError(load.error)
    return load.entry


def _load(name: str, options: SourceOptions, profile: Profile) -> _Loading:
    load = _Loading(options, time.monotonic(), threading.Event())

    def work() -> None:
        try:
            load.entry = register(_build(name, options, profile), options)
        except (Exception, SystemExit) as error:
            load.error = describe_failure(error)
            logger.warning("attune: source %s did not load: %s", name, load.error)
        load.finished.set()

    if isinstance(options, CustomOptions) and options.entry_point:
        from ...services.threads import spawn

        spawn(work, f"load-{name}")  # someone else's import may hang
    else:
        work()
    return load


def describe_failure(error: BaseException) -> str:
    if isinstance(error, SourceError):
        return quote_safe(without_secrets(str(error)), 400)
    return describe_error(error)


def _worth_retrying(load: _Loading) -> bool:
    failed = load.entry is None and load.finished.is_set()
    return failed and time.monotonic() - load.started > RETRY_LOADING_S


def _build(name: str, options: SourceOptions, profile: Profile) -> object:
    if isinstance(options, CustomOptions):
        from ..custom import build

        return build(options, profile)
    return import_module(f"..{name}", __package__).Source(options, profile)
