"""What is being worked on: branch, recent commits, changed files and the length of the stretch.

Hermes' system prompt has the working directory's branch, status and commits as they were when the
conversation began, so those are sent only when asked for.
"""

import contextlib
import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import wait
from dataclasses import dataclass
from pathlib import Path

from ..core.briefing import Contribution, Item, Priority
from ..core.errors import SourceError
from ..formats.state_db import last_reply_at
from ..services.context import TurnContext
from ..services.git import Repository
from ..services.profile import Profile
from ..services.threads import spawn
from ..settings.sources import ActivityOptions
from ..text.phrases import count, plain, quoted, sentences, some, span
from ..text.safe import exact
from .protocol import BuiltInSource, SourceTurn
from .response_cache import Kept

BREAK_S = 45 * 60
"""A pause this long ends a working stretch."""
LONG_STRETCH_S = 2 * 3_600
MAX_REPOSITORIES = 10
MAX_FILES_TIMED = 500
CHANGES_WAIT_S = 0.5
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
    """The repository and its branch, in words."""
    warnings: list[str]
    """An unfinished operation, and commits to pull."""
    is_current: bool
    """It holds the agent's working directory."""
    commits: list[tuple[float, str]]
    files: dict[str, float]
    """The changed ones with their times, the latest first."""
    moves: list[tuple[float, str]]
    """The reflog, which holds what was done here. Commit times would count other people's work."""


class Source(BuiltInSource):
    name = "activity"
    poll_interval = 60
    topics = frozenset({"review"})
    ttl = 15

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
                    works[repository.root] = _work(repository, is_current=not position)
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
            seen = [time for work in works for time in (*dict(work.moves), *work.files.values())]
            chain = [now]
            for time in sorted({*seen, *(before or ())}, reverse=True):
                if time <= now and chain[-1] - time < BREAK_S:
                    chain.append(time)
            return list({time // 300: time for time in chain[1:]}.values()) + chain[1:2]

        return now - min(self._kept.get("stretch", 0, extend), default=now)


def changes_since_reply(context: TurnContext) -> Callable[[], Contribution] | None:
    """What someone else did in the working directory while the agent was idle."""
    if not context.transcript:
        return None
    reading = spawn(lambda: _changes_since_reply(context), "activity")

    def collect() -> Contribution:
        if not wait([reading], min(CHANGES_WAIT_S, context.seconds_left)).done:
            return Contribution(dropped={"repository changes": "git did not answer in time"})
        text = reading.result()
        line = f"In the repository since your last reply (data): {text}."
        return Contribution([Item("repository changes", line, Priority.BACKGROUND)] if text else [])

    return collect


def _changes_since_reply(context: TurnContext) -> str:
    home, turn = context.host.home, context.turn
    since = context.transcript[-1].ended_at or (home and last_reply_at(home, turn.session_id))
    if not (since and (repository := Repository.containing(turn.cwd))):
        return ""
    moves = [quoted(what, 80) for at, what in _moves(repository) if at > since]
    files = [name for name, at in _edited(repository).items() if at > since]
    parts = (moves and f"git {some(moves, 3)}, latest first", files and _changes(files, 5))
    return "; ".join(part for part in parts if part)


def _edited(repository: Repository) -> dict[str, float]:
    edited = dict.fromkeys(repository.changed_files(), 0.0)
    for name in list(edited)[:MAX_FILES_TIMED]:
        with contextlib.suppress(OSError):
            edited[name] = (repository.root / name).lstat().st_mtime
    return dict(sorted(edited.items(), key=lambda each: -each[1]))


def _moves(repository: Repository) -> list[tuple[float, str]]:
    return _log(repository, "-g", "-200", "--date=unix", "--format=%gd %gs")


def _work(repository: Repository, is_current: bool) -> Work:
    branch = repository.branch()
    where = f"on branch {exact(branch, 60)}" if branch else "on a detached HEAD"
    return Work(
        place=f"repository {exact(repository.root.name, 40)} {where}",
        warnings=_warnings(repository),
        is_current=is_current,
        commits=_log(repository, "-5", "--format=%ct %s"),
        files=_edited(repository),
        moves=_moves(repository),
    )


def _log(repository: Repository, *options: str) -> list[tuple[float, str]]:
    log = repository.read("log", "-z", *options, "HEAD", "--")
    return [(float(at), text) for at, text in re.findall(r"(\d+)\}? ([^\0]*)\0", log)]


def _warnings(repository: Repository) -> list[str]:
    doing = [name for file, name in _UNFINISHED.items() if (repository.git_dir / file).exists()]
    warnings = [f"in the middle of a {name}" for name in doing[:1]]
    if behind := int(repository.read("rev-list", "--count", "HEAD..@{upstream}", "--") or 0):
        warnings.append(f"{count(behind, 'commit')} behind its upstream as last fetched")
    return warnings


def _brief(work: Work) -> str | None:
    if work.is_current:
        return f"the repository is {' and '.join(work.warnings)}" if work.warnings else None
    commit = f"last commit {quoted(work.commits[0][1])}" if work.commits else "no commits"
    return f"{', '.join([work.place, *work.warnings])}: {commit}; {_changes(sorted(work.files), 3)}"


def _full(work: Work, now: float, most: int) -> str:
    commits = [f"{quoted(title)} ({span(now - at)} ago)" for at, title in work.commits[:most]]
    history = f"recent commits {', '.join(commits)}" if commits else "no commits"
    return f"{', '.join([work.place, *work.warnings])}: {_changes([*work.files], most)}; {history}"


def _changes(files: list[str], most: int) -> str:
    if not files:
        return "no uncommitted changes"
    names = [exact(name if len(name) <= 80 else "…" + name[-79:]) for name in files[:most]]
    return f"{count(len(files), 'changed file')} ({some(names, most, len(files))})"
