"""One profile's settings, store and host services."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..core.host import Host
from ..formats.state_db import journal_mode_of
from ..settings import Settings
from ..settings.file import SettingsFile, dig, read_config
from ..store import Store
from .safeguards import SafeguardedSettings


@dataclass(frozen=True)
class Profile:
    settings: Callable[[], Settings]
    """Call it each time: edits apply without a restart."""
    store: Store
    host: Host

    @classmethod
    def at(cls, home: Path, host: Host | None = None) -> "Profile":
        store = Store(data_dir(home) / "attune.db", wants_wal=lambda: _hermes_uses_wal(home))
        host = host or Host(home, timezone=lambda: configured_timezone(home))
        return cls(SafeguardedSettings(SettingsFile(home / "config.yaml"), store), store, host)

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
    return hermes_setting(home, "timezone")


def _hermes_uses_wal(home: Path) -> bool:
    """Some mounts, such as a Mac's folder in a container, accept WAL and then corrupt it."""
    chosen = hermes_setting(home, "database", "journal_mode").lower()
    return chosen != "delete" and journal_mode_of(home) in ("", "wal")


def hermes_setting(home: Path, *keys: str) -> str:
    path = f"{home}/config.yaml"  # every turn comes here, and pathlib would double the cost
    try:
        return str(dig(_config_at(path, os.stat(path).st_mtime_ns), *keys) or "").strip()  # noqa: PTH116
    except (OSError, ValueError):
        return ""


@functools.lru_cache(maxsize=32)
def _config_at(path: str, modified_ns: int) -> object:
    return read_config(Path(path))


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
