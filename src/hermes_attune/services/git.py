"""Reading a git repository without changing it, and without running anything that it configures."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import SourceError
from ..text.phrases import plain
from . import process

_SAFE_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    "color.ui=false",
)
_SAFE_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # or `status` rewrites the index
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for a git too old to know the line above
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES")


@dataclass(frozen=True)
class Repository:
    root: Path
    git_dir: Path

    @classmethod
    def containing(cls, folder: str | Path) -> "Repository | None":
        """None for a folder that is in no working tree."""
        path = Path(folder).expanduser()
        if not folder or not path.is_dir():
            return None
        path = path.resolve()
        if not any((each / ".git").exists() for each in (path, *path.parents)):
            return None
        done = _git(path, ("rev-parse", "--show-toplevel", "--absolute-git-dir"))
        if "dubious ownership" in done.errors:
            raise SourceError(
                f"git does not trust {plain(path.name)}, which another user owns;"
                " add it to safe.directory in your git settings"
            )
        lines = done.output.splitlines()
        return cls(Path(lines[0]), Path(lines[1])) if not done.code and len(lines) == 2 else None

    def read(self, *arguments: str) -> str:
        """What git prints, or nothing if it has no such thing, such as a commit on a new branch."""
        done = _git(self.root, arguments)
        return "" if done.code else done.output

    def branch(self) -> str:
        """Empty when HEAD is detached."""
        return self.read("symbolic-ref", "-q", "HEAD").strip().removeprefix("refs/heads/")

    def settings(self) -> dict[str, str]:
        pairs = (each.partition("\n") for each in self.read("config", "-z", "--list").split("\0"))
        return {key: value for key, _, value in pairs}

    def files(self) -> tuple[list[str], list[str]]:
        """Tracked and untracked. None that an ignore rule covers, even if it was added by force."""
        ignored = set(self._names("ls-files", "--cached", "--ignored", "--exclude-standard"))
        tracked = [name for name in self._names("ls-files") if name not in ignored]
        return tracked, self._names("ls-files", "--others", "--exclude-standard")

    def last_committed_files(self) -> list[str]:
        return self._names(
            "diff-tree", "-r", "-m", "--root", "--no-commit-id", "--name-only", "HEAD"
        )

    def lines_with(self, text: str) -> dict[str, int]:
        """How many lines of each tracked text file have it, in any case."""
        options = ("-I", "-i", "-F", "-c", "-z", "--no-color", "--no-textconv")
        found = self.read("grep", *options, "--no-recurse-submodules", "-e", text)
        return {name: int(lines) for name, lines in re.findall(r"([^\0]+)\0(\d+)\n", found)}

    def _names(self, command: str, *arguments: str) -> list[str]:
        return self.read(command, "-z", *arguments).split("\0")[:-1]

    def changed_files(self) -> list[str]:
        """Staged, modified and untracked. An untracked folder counts as one."""
        # `status` runs a file's clean filter to see whether it has changed.
        filters = {key.rpartition(".")[0] for key in self.settings() if key.startswith("filter.")}
        if any("=" in name or "\ufffd" in name for name in filters):
            raise SourceError(f"{plain(self.root.name)} has a git filter that cannot be turned off")
        blanks = ("clean=", "smudge=", "process=", "required=false")
        done = _git(
            self.root,
            ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"),
            tuple(f"{name}.{blank}" for name in filters for blank in blanks),
        )
        if done.code:
            raise SourceError(f"git cannot read {plain(self.root.name)}: {plain(done.errors, 100)}")
        return [entry[3:] for entry in done.output.split("\0") if entry]


def _git(folder: Path, arguments: tuple[str, ...], extra: tuple[str, ...] = ()) -> process.Finished:
    # A GIT_DIR left by whatever started Hermes would send git to another repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name in _KEPT_VARIABLES
    }
    settings = [part for each in (*_SAFE_SETTINGS, *extra) for part in ("-c", each)]
    command = [_program(), "--no-pager", "-C", str(folder), *settings, *arguments]
    return process.run("git", command, environment | _SAFE_ENVIRONMENT)


def _program() -> str:
    """From PATH's absolute folders: Windows would otherwise look in the repository first."""
    name = "git.exe" if os.name == "nt" else "git"
    for candidate in (Path(folder) / name for folder in os.get_exec_path()):
        if candidate.is_absolute() and os.access(candidate, os.X_OK) and candidate.is_file():
            return str(candidate)
    raise SourceError("git is not installed, or not on Hermes' PATH")
