"""Following config.yaml as it changes."""

import difflib
import logging
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..text.files import UnreadableFile, read_text
from . import UNREAD, Settings, parse_settings
from .fields import Problem, normal_key

BLOCK = ("plugins", "entries", "attune", "settings")
MAX_MB = 2
SETTLES_IN_S = 10
"""For this long after a change, the file may still be being written."""

logger = logging.getLogger(__name__)


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._stamp: object = ()
        self._settings = UNREAD
        self._modified = float("inf")

    def current(self) -> Settings:
        """One `stat` while the file is unchanged."""
        try:
            status = self._path.stat()
            stamp: object = (status.st_mtime_ns, status.st_size, status.st_ino)
            self._modified = status.st_mtime
        except OSError:
            stamp, self._modified = None, float("inf")
        with self._lock:
            if stamp != self._stamp:
                self._settings, self._stamp = self._load(), stamp
                for problem in self._settings.problems:
                    logger.warning("attune: %s", problem)
            return self._settings

    def is_settled(self) -> bool:
        """A missing file never is: some editors remove it while they save."""
        return self._modified < float("inf") and abs(time.time() - self._modified) > SETTLES_IN_S

    def _load(self) -> Settings:
        try:
            config = read_config(self._path)
            if not config and (self._path.exists() or self._settings.written):
                raise UnreadableFile(f"{self._path} is empty or gone; restore it")
        except UnreadableFile as error:
            # A half-saved file should not undo the last good settings.
            return replace(self._settings, problems=(Problem("config.yaml", "", str(error)),))
        settings, misplaced = parse_settings(dig(config, *BLOCK)), list(_misplaced(config))
        harmless = vars(settings).keys() - {"retention_days"}
        if any(problem.key not in harmless for problem in misplaced):
            settings = replace(settings, retention_days=UNREAD.retention_days)
        return replace(settings, problems=(*settings.problems, *misplaced))


def _misplaced(config: Mapping[str, Any]) -> Iterator[Problem]:
    """Settings that are meant for us, but stand where they are not read."""
    block, entry = ".".join(BLOCK), dig(config, *BLOCK[:-1])
    for field in fields(Settings):
        if dig(entry, field.name) is not None:
            yield Problem(field.name, "", f"move it under {block}")
    for depth, name in enumerate(BLOCK):
        parent = dig(config, *BLOCK[:depth])
        if isinstance(parent, Mapping) and dig(parent, name) is None:
            for near in difflib.get_close_matches(name, list(map(normal_key, parent))):
                # Another plugin may have a name like ours, but not settings like ours.
                if parse_settings(dig(parent, near, *BLOCK[depth + 1 :])).written - {""}:
                    yield Problem(near, "", f"it is not read; the settings go under {block}")


def read_config(path: Path) -> Mapping[str, Any]:
    """All of config.yaml; empty if there is none. Raises UnreadableFile."""
    from ..text import yaml

    if not path.exists():
        return {}
    try:
        config = yaml.load(read_text(path, max_mb=MAX_MB))
    except UnreadableFile:
        raise
    except yaml.ERRORS as error:
        # The parser's own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or type(error).__name__
        raise UnreadableFile(f"{path} is not valid YAML{where}: {cause}") from None
    if config is not None and not isinstance(config, Mapping):
        raise UnreadableFile(f"{path} must hold a mapping of keys to values")
    return config or {}


def dig(config: object, *keys: str) -> Any:
    for key in keys:
        if not isinstance(config, Mapping):
            return None
        config = next((value for name, value in config.items() if normal_key(name) == key), None)
    return config
