"""One profile's settings, store and host services."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..core.host import Host
from ..settings import Settings
from ..settings.file import SettingsFile, read_config
from ..store import Store


@dataclass(frozen=True)
class Profile:
    settings: Callable[[], Settings]
    """Call it each time: edits apply without a restart."""
    store: Store
    host: Host

    @classmethod
    def at(cls, home: Path, host: Host | None = None) -> "Profile":
        store = Store(data_dir(home) / "attune.db")
        host = host or Host(home, timezone=lambda: configured_timezone(home))
        return cls(SettingsFile(home / "config.yaml").current, store, host)

    @property
    def home(self) -> Path:
        if self.host.home is None:
            raise ValueError("this needs a Hermes home folder, and none was given")
        return self.host.home


def data_dir(home: Path) -> Path:
    return home / "attune"


def configured_timezone(home: Path) -> str:
    """Hermes' own clock caches one zone a process, so it would be wrong for a second profile."""
    if chosen := os.environ.get("HERMES_TIMEZONE", "").strip():
        return chosen
    path = home / "config.yaml"
    try:
        return _timezone_in(path, path.stat().st_mtime_ns)
    except (OSError, ValueError):
        return ""


@functools.lru_cache(maxsize=32)
def _timezone_in(path: Path, modified_ns: int) -> str:
    return str(read_config(path).get("timezone") or "").strip()


def default_home() -> Path:
    """Where Hermes keeps its files, found the way that Hermes finds it."""
    if chosen := os.environ.get("HERMES_HOME", "").strip():
        return Path(chosen)
    if sys.platform == "win32":
        root = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "hermes"
    else:
        root = Path.home() / ".hermes"
    try:
        profile = (root / "active_profile").read_text(encoding="utf-8").strip()
    except (OSError, UnicodeError):
        return root
    return root / "profiles" / profile if profile not in ("", "default") else root
