"""Named lists of words and phrases, in a data file that is read on first use.

Under each `[name]`, a line is a regular expression for folded text, and `{name}` in one stands
for another list. A line matches whole words, unless it is Chinese or Japanese. It is tried on
text of its own script, or on any if it opens with `*`.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_HEADING = re.compile(r"^\[([a-z][a-z _-]+(?: -?\d+)?)\]$", re.MULTILINE)
_REFERENCE = re.compile(r"\{([a-z][a-z ]*)\}")
_NEVER = "(?!)"


class WordLists:
    def __init__(self, beside: str, name: str) -> None:
        self._path = Path(beside).with_name(name)
        self._compiled: dict[tuple[str, str], tuple[re.Pattern[str], list[str]]] = {}

    def search(self, name: str, text: str) -> re.Match[str] | None:
        return self.pattern(name, text).search(text)

    def without(self, name: str, text: str) -> str:
        return self.pattern(name, text).sub(" ", text)

    def pattern(self, name: str, text: str) -> re.Pattern[str]:
        """Of the lines in the script of `text`, as the others would only cost time."""
        return self._compile(name, _script(text))[0]

    def kinds(self, family: str, text: str) -> Iterator[tuple[str, re.Match[str]]]:
        """Each match of a list named `[family kind]`, with its kind. The earlier list wins."""
        pattern, kinds = self._compile(family, _script(text))
        return ((kinds[(found.lastindex or 1) - 1], found) for found in pattern.finditer(text))

    @cached_property
    def lines(self) -> dict[str, list[str]]:
        _, *parts = _HEADING.split(self._path.read_text("utf-8"))
        return {
            name: [line for line in body.split("\n") if line and not line.startswith("#")]
            for name, body in zip(parts[::2], parts[1::2], strict=True)
        }

    def _compile(self, name: str, script: str) -> tuple[re.Pattern[str], list[str]]:
        if (name, script) not in self._compiled:
            members = self._members(name)
            edge = "" if script == "unspaced" else r"\b"
            end = edge and r"(?!\w)"
            written = "|".join(f"({self._joined(each, script)})" for each in members) or _NEVER
            kinds = [each.removeprefix(f"{name} ") for each in members]
            self._compiled[name, script] = re.compile(f"{edge}(?:{written}){end}"), kinds
        return self._compiled[name, script]

    def _members(self, name: str) -> list[str]:
        family = [each for each in self.lines if each.startswith(f"{name} ")]
        return [name] if name in self.lines else family

    def _joined(self, name: str, script: str) -> str:
        lines = [line for each in self._members(name) for line in self.lines[each]]
        own = [line for line in lines if _script(line) == script or line.startswith("*")]
        written = "|".join(line.removeprefix("*") for line in own) or _NEVER
        return _REFERENCE.sub(lambda found: f"(?:{self._joined(found[1], script)})", written)


def _script(text: str) -> str:
    if text.isascii():
        return "latin"
    return (
        "unspaced" if _UNSPACED.search(text) else "cyrillic" if _CYRILLIC.search(text) else "latin"
    )
