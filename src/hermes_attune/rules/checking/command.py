"""One program with its arguments, and the patterns that describe such commands."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache

from .tables import table

_NUMBER_OR_SUFFIX = re.compile(r"(?<=[a-z]{3})[\d.]+$|\.(?:exe|cmd|sh|py|js|ts|rb|ps1)$|(?<=.)@.*")
_NAME_BREAK = re.compile(r"[:_.-]")


class Command:
    def __init__(self, words: Sequence[str], via: frozenset[str] = frozenset()) -> None:
        self.via = via
        """The programs that it runs through, such as `sudo` or `uv`."""
        self.written = words[0].rpartition("/")[2].lower()
        self.program = _NUMBER_OR_SUFFIX.sub("", self.written)
        self.arguments = list(words[1:])
        self.flags: set[str] = set()
        self.places: list[int] = []
        """Where the operands stand among the arguments."""
        valued, skip = table("options").get(self.program, ()), False
        for place, word in enumerate(self.arguments):
            if word.startswith("-") and not skip:
                self.flags.add(word.partition("=")[0])
                if word[1:].isalpha() and len(word) <= 5:
                    self.flags.update(f"-{letter}" for letter in word[1:])
            elif not skip:
                self.places.append(place)
            skip = not skip and word in valued
        self.operands = [self.arguments[place] for place in self.places]
        for meaning, _ in self.matches("spellings"):
            if meaning.startswith("-"):
                self.flags.add(meaning)
            else:
                self.operands[0] = meaning

    def fits(self, pattern: Sequence[str]) -> bool:
        """By the pattern's words after the program. The head of commands.txt explains them."""
        at, anywhere = 0, False
        for word in pattern:
            choices = word.removeprefix("!").split("|")
            if word == "...":
                anywhere = True
            elif choices[0].startswith("-"):
                if self.flags.isdisjoint(choices) != word.startswith("!"):
                    return False
            elif word == "$":
                if at < len(self.operands):
                    return False
            else:
                ahead = self.operands[at : None if anywhere else at + 1]
                found = (n for n, each in enumerate(ahead, 1) if _is_one_of(each, choices))
                if not (steps := next(found, 0)):
                    return False
                at += steps
        return True

    def matches(self, file: str) -> Iterator[tuple[str, list[str]]]:
        """The name and the pattern of each entry in a list that describes this command."""
        index, opening = _by_program(file), _NAME_BREAK.split(self.program, maxsplit=1)[0]
        for name, pattern in (*index.get(self.program, ()), *index.get(f"{opening}*", ())):
            if self.fits(pattern):
                yield name, pattern

    def actions(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.matches("commands"))


@cache
def known_programs() -> frozenset[str]:
    """Names that mean a program also without backticks."""
    return frozenset(name for names in table("programs").values() for name in names)


@cache
def subcommands(program: str) -> frozenset[str]:
    """Words that belong to the command when they follow the program's name in a sentence."""
    patterns = (pattern for _, pattern in _by_program("commands").get(program, ()))
    words = (choice for each in patterns for word in each for choice in word.split("|"))
    return frozenset({*words, *table("subcommands").get(program, ())})


def _is_one_of(operand: str, choices: list[str]) -> bool:
    operand = operand.lower().rstrip("/")
    return operand in choices or any("*" in each and fnmatchcase(operand, each) for each in choices)


@cache
def _by_program(file: str) -> dict[str, list[tuple[str, list[str]]]]:
    index = defaultdict(list)
    for name, patterns in table(file).items():
        for programs, *rest in map(str.split, patterns):
            for program in programs.split("|"):
                index[program].append((name, rest))
    return dict(index)
