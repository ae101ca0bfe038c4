"""The router's labelled requests.

A row of rows/LANGUAGE/*.tsv is: toolsets (commas between, `-` for none), the assistant's last
message (`-` for none), the user's message, and optionally the user's message before that.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hermes_attune.formats.toolsets import TOOLSETS
from hermes_attune.text.files import UnreadableFile, read_text

from ..signals.corpus import split_of_author

ROWS = Path(__file__).parent / "rows"
LANGUAGES = ("en", "es", "pt", "de", "ru", "zh", "ja")


@dataclass(frozen=True)
class Request:
    text: str
    toolsets: tuple[str, ...]
    language: str = "en"
    assistant: str = ""
    earlier: str = ""
    source: str = "written"

    @property
    def history(self) -> list[dict[str, str]]:
        turns = (("user", self.earlier), ("assistant", self.assistant))
        return [{"role": role, "content": text} for role, text in turns if text]


def written(split: str) -> list[Request]:
    """The model-written rows of `train`, `dev` or `test`."""
    return [row for path in sorted(ROWS.glob(f"*/{split}-*.tsv")) for row in _rows_of(path)]


def _rows_of(path: Path) -> Iterator[Request]:
    for number, line in enumerate(read_text(path, max_mb=20).split("\n"), 1):
        if not line.strip():
            continue
        cells = ["" if cell == "-" else cell for cell in line.split("\t")]
        toolsets = tuple(filter(None, cells[0].split(",")))
        if len(cells) not in (3, 4) or not set(toolsets) <= set(TOOLSETS):
            raise UnreadableFile(f"{path}, line {number}: needs known toolsets and 3 or 4 columns")
        yield Request(cells[2], toolsets, path.parent.name, cells[1], "".join(cells[3:]))


def cues() -> list[Request]:
    """Words and phrases that point to a toolset by themselves."""
    return [
        Request(phrase, () if label == "none" else (label,), source="cue")
        for label, phrase in _phrases("cues.txt")
    ]


def stock_replies() -> list[tuple[str, bool]]:
    """Short answers, each with whether it takes up what the assistant said."""
    return [(phrase, label == "takes_up") for label, phrase in _phrases("replies.txt")]


def _phrases(name: str) -> Iterator[tuple[str, str]]:
    for line in read_text(ROWS / name, max_mb=1).split("\n"):
        if line and not line.startswith("#"):
            label, _, phrases = line.partition(": ")
            yield from ((label, phrase) for phrase in phrases.split(", "))


def json_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in read_text(path, max_mb=50).split("\n") if line.strip()]


def public(data: Path, *, train_ok: bool) -> list[Request]:
    """Requests from public data sets: those that may be trained on, or those that may not."""
    return [
        Request(row["text"], tuple(row["toolsets"]), row["lang"], source=row["source"])
        for row in json_lines(data / "routing" / "intents.jsonl")
        if row["train_ok"] == train_ok
    ]


def small_talk(data: Path) -> list[str]:
    """Reddit comments: everyday remarks that ask for nothing."""
    rows = json_lines(data / "signals" / "goemotions_train.jsonl")
    return [row["text"] for row in rows if row["train_ok"]]


def real_prompts(data: Path, split: str) -> list[Request]:
    """Real prompts, weakly labelled by where they were typed.

    A first message to a chat model that had no tools mostly needs none. A message to a coding
    agent mostly needs its files or its shell, unless it is a short reply.
    """
    found = []
    for row in json_lines(data / "signals" / "agent_turns_unlabelled.jsonl"):
        if not row["train_ok"] or split_of_author(row["group"]) != split:
            continue
        if not row["source"].startswith("github:"):
            found.append(Request(row["text"], (), row["lang"], source="chat"))
        elif len(row["text"]) > 60:
            found.append(Request(row["text"], ("file", "terminal"), row["lang"], source="coding"))
    return found
