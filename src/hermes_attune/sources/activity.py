"""What is being worked on: branch, recent commits, changed files and the length of the stretch."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import SourceError
from ..services.git import Repository
from ..services.profile import Profile
from ..settings.service_sources import ActivityOptions
from ..text.phrases import count, plain, quoted, sentences, some, span
from .protocol import BuiltInSource, SourceTurn
from .response_cache import Kept

BREAK_S = 45 * 60
"""A pause this long ends a working stretch."""
LONG_STRETCH_S = 2 * 3_600
MAX_REPOSITORIES = 10
MAX_FILES_TIMED = 500
_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass(frozen=True)
class Work:
    place: str
    """The repository, its branch and any unfinished operation, in words."""
    commits: list[tuple[float, str]]
    files: list[str]
    """The latest edit first."""
    times: list[float]
    """When anything was done there."""


class Source(BuiltInSource):
    name = "activity"
    poll_interval = 60
    topics = frozenset({"review"})
    ttl = 15
    per_directory = True

    def __init__(self, options: ActivityOptions, profile: Profile) -> None:
        if len(options.repositories) > MAX_REPOSITORIES:
            raise SourceError(f"activity.repositories is over the limit of {MAX_REPOSITORIES}")
        self._named = options.repositories
        self._clock = profile.store.clock
        self._kept = Kept(profile, self.name, options.owner)

    def poll(self, directory: str = "") -> str | None:
        """No ages or order of edits: the text is sent again whenever it changes."""
        works, problems = self._read(directory)
        hours = (stretch := self._stretch(works, self._clock())) // 3_600
        return sentences(
            f"working for over {hours:.0f} hours" if stretch >= LONG_STRETCH_S else None,
            *map(_brief, works),
            *problems,
        )

    def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        works, problems = self._read(turn.cwd)
        stretch = self._stretch(works, turn.now)
        return sentences(
            f"working for {span(stretch, exact=True)}" if stretch >= 600 else None,
            *(_full(work, turn.now, 5 if len(works) == 1 else 2) for work in works),
            *problems,
        )

    def _read(self, directory: str) -> tuple[list[Work], list[str]]:
        works: dict[Path, Work] = {}
        problems = []
        for position, folder in enumerate((directory, *self._named)):
            try:
                repository = Repository.containing(folder)
                if repository and repository.root not in works:
                    works[repository.root] = _work(repository)
                elif position and not repository:
                    problems.append(f"the folder {plain(folder)} is not a git repository")
            except SourceError as error:
                problems.append(str(error))
        if problems and not works:
            raise SourceError(problems[0])
        return list(works.values()), problems

    def _stretch(self, works: Iterable[Work], now: float) -> float:
        """Seconds of unbroken work up to now. Its times are kept, as a file has only its latest."""

        def extend(before: list[float] | None) -> list[float]:
            seen = [time for work in works for time in work.times]
            chain = [now]
            for time in sorted({*seen, *(before or ())}, reverse=True):
                if time <= now and chain[-1] - time < BREAK_S:
                    chain.append(time)
            return list({time // 300: time for time in chain[1:]}.values()) + chain[1:2]

        return now - min(self._kept.get("stretch", 0, extend), default=now)


def _work(repository: Repository) -> Work:
    log = repository.read("log", "-5", "-z", "--format=%ct %s", "HEAD", "--")
    commits = [(float(at), title) for at, title in re.findall(r"(\d+) ([^\0]*)\0", log)]
    # The reflog holds what was done here. Commit times would count other people's work.
    reflog = repository.read("log", "-g", "-200", "--date=unix", "--format=%gd", "HEAD", "--")
    edited = dict.fromkeys(repository.changed_files(), 0.0)
    for name in list(edited)[:MAX_FILES_TIMED]:
        with contextlib.suppress(OSError):
            edited[name] = (repository.root / name).lstat().st_mtime
    return Work(
        place=_place(repository),
        commits=commits,
        files=sorted(edited, key=lambda name: -edited[name]),
        times=[*map(float, re.findall(r"@\{(\d+)\}", reflog)), *edited.values()],
    )


def _place(repository: Repository) -> str:
    branch = repository.branch()
    where = f"on branch {plain(branch)}" if branch else "on a detached HEAD"
    doing = [name for file, name in _UNFINISHED.items() if (repository.git_dir / file).exists()]
    unfinished = f", in the middle of a {doing[0]}" if doing else ""
    return f"repository {plain(repository.root.name, 40)} {where}{unfinished}"


def _brief(work: Work) -> str:
    commit = f"last commit {quoted(work.commits[0][1])}" if work.commits else "no commits"
    return f"{work.place}: {commit}; {_changes(sorted(work.files), 3)}"


def _full(work: Work, now: float, most: int) -> str:
    commits = [f"{quoted(title)} ({span(now - at)} ago)" for at, title in work.commits[:most]]
    history = f"recent commits {', '.join(commits)}" if commits else "no commits"
    return f"{work.place}: {_changes(work.files, most)}; {history}"


def _changes(files: list[str], most: int) -> str:
    if not files:
        return "no uncommitted changes"
    names = [plain(name if len(name) <= 50 else "…" + name[-49:]) for name in files[:most]]
    return f"{count(len(files), 'changed file')} ({some(names, most, len(files))})"
