"""One program with its arguments, and the patterns that describe such commands."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import product

from ..tables import table

_SUFFIX = re.compile(
    r"(?<=[a-z]{3})[\d.]+$|\.(?:exe|cmd|sh|py|js|ts|rb|ps1)$|(?<=.)@.*|(?<=apt)-get$"
)
_NAME_BREAK = re.compile(r"[:_.-]")


class Pattern:
    """What follows the program. The head of commands.txt explains the notation."""

    def __init__(self, words: Sequence[str]) -> None:
        self.flags = [
            ({*each.lstrip("!").split("|")}, each[0] == "!") for each in words if each[0] in "-!"
        ]
        self.operands = [each.split("|") for each in words if each[0] not in "-!"]
        self.length = sum(each not in (["*"], ["$"]) for each in self.operands)
        """How many of a command's operands it uses up."""

    def fits(self, command: "Command") -> bool:
        for flags, is_forbidden in self.flags:
            if command.flags.isdisjoint(flags) != is_forbidden:
                return False
        ahead, may_skip = command.operands, False
        for choices in self.operands:
            if choices[0] in ("...", "$"):
                may_skip = True
                if choices[0] == "$":
                    return not ahead
                continue
            while may_skip and ahead and not _is_one_of(ahead[0], choices):
                ahead = ahead[1:]
            if not (ahead and _is_one_of(ahead[0], choices)):
                return False
            ahead = ahead[1:]
        return True


class Command:
    def __init__(self, words: Sequence[str], via: frozenset[str] = frozenset()) -> None:
        self.via = via
        """The programs that it runs through, such as `sudo` or `uv`."""
        self.program = self.written = words[0].rpartition("/")[2].lower()
        if not self.written.isalpha():
            self.program = _SUFFIX.sub("", self.written)
        self.arguments = list(words[1:])
        self.flags: set[str] = set()
        self.places: list[int] = []
        """Where the operands stand among the arguments."""
        valued, skip = table("options").get(self.program, ()), False
        for place, word in enumerate(self.arguments):
            if word.startswith("-") and not skip:
                self.flags.update((word.partition("=")[0], *single_flags(word)))
            elif not skip:
                self.places.append(place)
            skip = not skip and word in valued
        self.operands = [self.arguments[place] for place in self.places]
        self.entries = self._look_up()
        """By list, the name and the pattern of each entry that describes the command."""
        for meaning, _ in self.entries["spellings"]:
            if meaning.startswith("-"):
                self.flags.add(meaning)
            else:
                self.operands[0] = meaning
            self.entries = self._look_up()
        self.actions = frozenset([name for name, _ in self.entries["commands"]])

    def _look_up(self) -> dict[str, list[tuple[str, Pattern]]]:
        found = defaultdict(list)
        opening = self.program if self.program.isalpha() else _NAME_BREAK.split(self.program)[0]
        for by_word in filter(None, map(_index().get, (self.program, f"{opening}*"))):
            for word in dict.fromkeys([*map(str.lower, self.operands), ""]):
                for file, name, pattern in by_word.get(word, ()):
                    if pattern.fits(self):
                        found[file].append((name, pattern))
        return found


def single_flags(flag: str) -> list[str]:
    """`-rf` is `-r` and `-f`."""
    return [f"-{each}" for each in flag[1:]] if flag[1:].isalpha() and len(flag) <= 5 else [flag]


@cache
def known_programs() -> frozenset[str]:
    """Names that mean a program also without backticks."""
    return frozenset(name for names in table("programs").values() for name in names)


@cache
def subcommands(program: str) -> frozenset[str]:
    """Words that belong to the command when they follow the program's name in a sentence."""
    entries = (each for found in _index().get(program, {}).values() for each in found)
    operands = (
        each for file, _, pattern in entries if file == "commands" for each in pattern.operands
    )
    return frozenset(table("subcommands").get(program, ())).union(*operands)


def _is_one_of(operand: str, choices: list[str]) -> bool:
    operand = operand.lower().rstrip("/")
    return operand in choices or any("*" in each and fnmatchcase(operand, each) for each in choices)


@cache
def _index() -> dict[str, dict[str, list[tuple[str, str, Pattern]]]]:
    """By program, then by an operand that the pattern needs, or "" if it needs none."""
    index: dict[str, dict[str, list[tuple[str, str, Pattern]]]] = {}
    for file in ("commands", "writers", "programs_within", "spellings"):
        for name, entries in table(file).items():
            for programs, *words in map(str.split, entries):
                pattern = Pattern(words)
                needed = (each for each in pattern.operands if all(map(str.isalpha, each)))
                for program, word in product(programs.split("|"), next(needed, [""])):
                    index.setdefault(program, {}).setdefault(word, []).append((file, name, pattern))
    return index
