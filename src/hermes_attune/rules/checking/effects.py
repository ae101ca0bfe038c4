"""What a tool call would do: the commands that it runs, and the files that it changes."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...core.calls import ToolCall
from .command import Command
from .shell import Simple, simple_commands

MAX_SCRIPT_CHARS = 50_000
_SCRATCH = ("/tmp/", "/var/tmp/", "/private/", "/var/folders/", "/dev/", "$")
_PATCH_HEADER = re.compile(r"^\*\*\* *(Update|Add|Delete|Move) +File: *(.+?)(?: *-> *(.+))?$", re.M)
_DIFF_HEADER = re.compile(r"^\+\+\+ (?:b/)?(\S+)", re.MULTILINE)
_BACKUP = re.compile(r"backup|bak\b|copy")
_WORD = re.compile(r"[a-z0-9]+")
_HOW = {"Update": "edit", "Add": "write", "Delete": "delete", "Move": "move"}


class Place(NamedTuple):
    root: str = ""
    """The folder that the conversation started in, if it is known."""
    folder: str = "."
    """Where the shell stands after its `cd`s."""
    branch: str = ""
    """Set once the script has switched to one."""


class Run(NamedTuple):
    command: Command
    settings: Sequence[str] = ()
    """The variables that are set for it."""
    place: Place = Place()

    def words(self) -> set[str]:
        """What a rule can narrow an action by: `main`, `prod`, `nginx`, `--force`."""
        command, (root, folder, branch) = self.command, self.place
        marks = {command.program, *command.flags, *command.actions}
        if "on_branch" in marks:
            return marks | {branch or _branch_at(Path(root, folder))}
        if "to_branch" in marks:  # `main-fix` and `main:feature` are not `main`
            return marks | {re.sub(r".*:|\+|refs/heads/", "", each) for each in command.operands}
        named = [command.written, *command.arguments, *self.settings, folder.removeprefix(root)]
        text = " ".join(named).lower()
        return marks | {*text.split(), *_WORD.findall(text), *map(posixpath.basename, named)}


class Change(NamedTuple):
    how: str
    """`create`, `edit`, `move` or `delete`."""
    path: str
    """From the project's root if it lies within, else absolute."""
    full_path: str
    scratch: bool


class Effects:
    def __init__(self, call: ToolCall, place: Place) -> None:
        self.runs: list[Run] = []
        self.changes: list[Change] = []
        self.place = place
        given = {name: value for name, value in call.arguments.items() if isinstance(value, str)}
        if call.name == "terminal":
            if "workdir" in given:
                self._enter(given["workdir"])
            self._script(given.get("command", ""), frozenset())
        elif call.name == "execute_code":
            self._python(given.get("code", ""), frozenset())
        elif call.name == "patch" and "patch" in given and given.get("mode") != "replace":
            self._patch(given["patch"])
        elif call.name in ("write_file", "patch"):
            self._change("edit" if call.name == "patch" else "write", given.get("path", ""))
        else:
            words = _WORD.findall(f"{call.name} {given.get('action', '')}".lower())
            self._command(Command(["tool", *words]), Simple(settings=[given.get("target", "")]))

    def _script(self, script: str, via: frozenset[str]) -> None:
        outer: list[Place] = []
        piped: list[str] = []
        for simple in simple_commands(script[:MAX_SCRIPT_CHARS]):
            for path in simple.outputs:
                self._change("write", path)
            if simple.words:
                command = Command(simple.words + piped * (simple.words[0] == "xargs"), via)
                self._command(command, simple)
                piped = command.operands[:1] if command.program in ("find", "ls") else []
            if simple.end == "(":
                outer.append(self.place)
            elif simple.end == ")" and outer:
                self.place = outer.pop()

    def _python(self, code: str, via: frozenset[str]) -> None:
        from .python_code import as_shell

        for script in as_shell(code[:MAX_SCRIPT_CHARS]):
            self._script(script, via)

    def _patch(self, text: str) -> None:
        for verb, path, moved_to in _PATCH_HEADER.findall(text):
            self._change(_HOW[verb], path.strip())
            self._change("write", moved_to.strip())

    def _command(self, command: Command, simple: Simple) -> None:
        if _only_tells(command):
            return
        if command.program == "git" and command.arguments[:1] == ["-C"] and command.operands:
            place = self.place
            self._enter(command.arguments[1])
            self._command(Command(["git", *command.arguments[2:]], command.via), simple)
            self.place = self.place._replace(folder=place.folder)
            return
        self.runs.append(Run(command, simple.settings, self.place))
        for name, pattern in command.entries["writers"]:
            self._write(command, name, command.operands[pattern.length :], simple)
        if within := command.entries["programs_within"]:
            name, pattern = max(within, key=lambda entry: entry[1].length)
            self._look_within(command, name, pattern.length, simple)

    def _look_within(self, command: Command, kind: str, skipped: int, simple: Simple) -> None:
        via, words = command.via | {command.program}, command.arguments
        rest = command.operands[skipped : skipped + 1]
        rest += words[command.places[skipped] + 1 :] if rest else []
        if kind == "python":
            self._python(rest[0] if rest and "-c" in words else simple.input, via)
        elif kind == "sql":
            simple = replace(simple, settings=simple.settings + words)  # they name the database
            for statement in ";".join([*words, simple.input]).split(";"):
                self._command(Command(["sql", *statement.split()], via), simple)
        elif kind == "find":
            start = next(n for n, word in enumerate(words, 1) if word in ("-exec", "-execdir"))
            inner = [each.replace("{}", _found_by(command)) for each in words[start:]]
            self._command(Command([each for each in inner if each not in "+;"], via), simple)
        elif rest and " " not in rest[0]:
            settings = [each for each in rest if "=" in each]
            if inner := [each for n, each in enumerate(rest) if settings[: n + 1] != rest[: n + 1]]:
                simple = replace(simple, settings=simple.settings + settings)
                self._command(Command(inner, via), simple)
        else:
            place = self.place
            self._script(rest[0] if rest else simple.input, via)
            self.place = place

    def _write(self, command: Command, name: str, operands: list[str], simple: Simple) -> None:
        """The head of writers.txt explains the names."""
        how, _, which = name.partition(" ")
        if how == "enter":
            self._enter(operands[0] if operands else "~")
        elif how == "switch":
            made = [name for flag, name in pairwise(command.arguments) if flag in ("-c", "-C")]
            self.place = self.place._replace(branch=[*made, *operands, "-"][0])
        elif which == "diff":
            for path in _DIFF_HEADER.findall(simple.input) or ["…"]:
                self._change(how, path)
        elif which == "target" and len(operands) > 1:
            *sources, target = operands
            # A copy in a backup folder is not the protected file, though it has its name.
            is_file = "." in posixpath.basename(target).rstrip(".") or _BACKUP.search(target)
            for source in sources:
                self._change(how, target if is_file else f"{target}/{posixpath.basename(source)}")
        elif which.startswith(("-", "of=")):
            words = re.split("[\0=]", "\0".join(command.arguments))
            for before, path in pairwise(words):
                self._change(how, path if before in which.rstrip("=").split("|") else "")
        else:
            chosen = {"sources": operands[:-1], "rest": operands[1:], "target": []}
            paths = [_found_by(command)] if which == "found" else chosen.get(which, operands)
            for path in paths or ["…"] * (how != "write"):
                self._change(how, path)

    def _enter(self, folder: str) -> None:
        self.place = self.place._replace(folder=self._resolved(folder))

    def _resolved(self, path: str) -> str:
        path = path.replace("\\", "/")
        if path.startswith(("~", "$")):
            return posixpath.normpath(posixpath.expanduser(path))
        return posixpath.normpath(posixpath.join(self.place.root, self.place.folder, path))

    def _change(self, how: str, path: str) -> None:
        if not path or path == "-":
            return
        full, root = self._resolved(path), self.place.root.rstrip("/")
        inside = bool(root) and f"{full}/".startswith(f"{root}/")
        if how == "write":
            how = "edit" if root and posixpath.lexists(full) else "create"
        path = full[len(root) + 1 :] if inside else full
        self.changes.append(Change(how, path, full, f"{path}/".startswith(_SCRATCH)))


def _only_tells(command: Command) -> bool:
    asks = not command.flags.isdisjoint(("--help", "--version", "--dry-run", "--dryrun"))
    asks = asks or (command.written == "test" and not command.via)  # the shell's own
    return asks or "nothing" in command.actions or command.arguments in (["-v"], ["-V"], ["-h"])


def _found_by(find: Command) -> str:
    words = find.arguments
    name = words[words.index("-name") + 1] if "-name" in words[:-1] else "*"
    return f"{words[0]}/{name}"


def _branch_at(folder: Path) -> str:
    """Read without starting git, which would take a hundred times as long as the check."""
    for each in (folder, *folder.parents) if folder.is_absolute() and folder.is_dir() else ():
        git = each / ".git"
        if git.is_file():  # a linked working tree
            git = each / git.read_text("utf-8").removeprefix("gitdir:").strip()
        if (git / "HEAD").is_file():
            return (git / "HEAD").read_text("utf-8").strip().removeprefix("ref: refs/heads/")
    return ""
