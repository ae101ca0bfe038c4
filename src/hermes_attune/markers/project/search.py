"""Which of a repository's files may be looked at, and which of them are worth reading."""

import contextlib
import math
import re
import time
from collections.abc import Sequence
from pathlib import Path

from ...core.calls import ToolCall
from ...services.git import Repository
from ...text.files import decode
from .definitions import Definition, definitions
from .ranking import Description, listed, rank

MAX_CANDIDATES = 20
MAX_FILES_READ = 300
MAX_CHARS_READ = 1_500_000
MAX_FILE_BYTES = 300_000
MAX_WORDS_SEARCHED = 6
_TOUCHED, _CHANGED = 0.3, 0.15
_MAYBE_SECRET = re.compile(r"(?i)secret|credential|passw|token|keys?\b|private|local|(?:^|/)\.")


class Project:
    """Its methods block, and raise SourceError if git fails."""

    def __init__(self, repository: Repository, cwd: str, calls: Sequence[ToolCall] = ()) -> None:
        self._repository = repository
        tracked, untracked = repository.files()
        # An untracked file was never meant for others' eyes, so it counts only if plainly code.
        known = listed("source_suffixes") | listed("text_suffixes")
        new = [p for p in untracked if _suffix(p) in known and not _MAYBE_SECRET.search(p)]
        self._paths = dict.fromkeys(p for p in (*tracked, *new) if not _holds_keys(p))
        self._changed = [p for p in (*repository.changed_files(), *new) if p in self._paths]
        named = (call.arguments.get("path") for call in calls)
        self._touched = [p for each in named if (p := self._inside(cwd, each)) in self._paths]

    def candidates(self, description: Description, deadline: float) -> list[Definition]:
        """The best of what was read by `deadline`, on the monotonic clock."""
        boosts = dict.fromkeys(self._changed, _CHANGED) | dict.fromkeys(self._touched, _TOUCHED)
        found: list[Definition] = []
        chars = 0
        for path in self._likeliest(description, boosts, (time.monotonic() + deadline) / 2):
            if (text := self._text(path)) is not None:
                code = text if _suffix(path) in listed("source_suffixes") else ""
                found += definitions(path, code)
                chars += len(code)
            if chars > MAX_CHARS_READ or time.monotonic() > deadline:
                break
        best: dict[tuple[str, str], Definition] = {}
        for each in rank(description, found, boosts):
            best.setdefault((each.name, each.path), each)
        return list(best.values())[:MAX_CANDIDATES]

    def find(self, name: str, deadline: float) -> list[Definition]:
        """The files and definitions that have exactly this name."""
        found = self.candidates(Description(name), deadline)
        return [each for each in found if name in (each.name, each.path)]

    def changed_last(self) -> list[Definition]:
        """By time of saving: among uncommitted files, else among the last commit's."""
        paths = self._changed or self._repository.last_committed_files()
        saved = {}
        for path in filter(self._paths.__contains__, paths):
            with contextlib.suppress(OSError):
                saved[path] = (self._repository.root / path).lstat().st_mtime_ns
        newest = sorted(saved, key=lambda path: -saved[path])
        path = next((path for path in newest if self._text(path) is not None), "")
        return list(definitions(path, "")) if path else []

    def _likeliest(
        self, description: Description, boosts: dict[str, float], deadline: float
    ) -> list[str]:
        scores = dict.fromkeys(self._paths, 0.0)
        for stem in sorted(description.stems, key=len, reverse=True)[:MAX_WORDS_SEARCHED]:
            if time.monotonic() > deadline:
                break
            counts = self._repository.lines_with(stem)
            rarity = math.log(1 + len(self._paths) / (1 + len(counts)))
            for path in counts.keys() & scores.keys():
                scores[path] += rarity * counts[path] / (counts[path] + 1)
        wanted = set(description.stems)

        def promise(path: str) -> float:
            named = sum(map(path.lower().__contains__, wanted))
            is_code = _suffix(path) in listed("source_suffixes")
            return scores[path] * is_code + is_code + 2 * named + 20 * boosts.get(path, 0)

        return sorted(self._paths, key=promise, reverse=True)[:MAX_FILES_READ]

    def _text(self, path: str) -> str | None:
        """None for a binary or missing file, and for a link, which may lead anywhere."""
        file = self._repository.root / path
        try:
            if not file.is_file() or file.resolve() != file:
                return None
            with file.open("rb") as opened:
                data = opened.read(MAX_FILE_BYTES)
        except OSError:
            return None
        return None if b"\0" in data else decode(data, path, "replace")

    def _inside(self, cwd: str, path: object) -> str:
        with contextlib.suppress(ValueError, OSError, RuntimeError):
            file = Path(cwd, Path(str(path)).expanduser()).resolve()
            return file.relative_to(self._repository.root).as_posix()
        return ""


def _suffix(path: str) -> str:
    return path.rpartition(".")[2].lower()


def _holds_keys(path: str) -> bool:
    name, *suffixes = path.lower().rpartition("/")[2].split(".")
    return not listed("key_files").isdisjoint(suffixes or [name])
