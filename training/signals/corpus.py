"""Labelled messages from every source, in one shape, each with its fixed split."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hermes_attune.core.labels import STATES, TOPICS
from hermes_attune.text.files import read_text

HERE = Path(__file__).parent
LABELS = frozenset(STATES + TOPICS)
LANGUAGES = ("en", "zh", "es", "de", "ru", "pt", "ja")
TOPICS_JUDGED_ON_REAL_TURNS = frozenset({
    "debugging", "review", "recall", "performance", "schedule", "weather", "health", "sleep",
    "trends",
})  # fmt: skip

# A few authors wrote half of the real turns, so they are placed by name to balance the splits.
_SPLIT_OF_AUTHOR = {
    "g8e1187cd": "train",
    "g9b2db4dc": "dev",
    "g3f7ea24f": "dev",
    "g3b3d2f13": "test",
    "gbd33c169": "test",
}
_SPLIT_OF_THE_REST = ("train",) * 11 + ("dev",) * 4 + ("test",) * 5

_EMOTIONS_THAT_CARRY_OVER = frozenset({"frustration", "confusion", "anxiety"})
_RARE = frozenset({"urgency", "fatigue", "overwhelm", "deep_work"})
_BACKGROUND = {
    "intents": ("routing/intents.jsonl", frozenset(STATES) - {"learning", "exploration"}),
    "github": ("signals/github_incivility.jsonl", _RARE | {"celebration", "learning"}),
    "reddit": ("signals/goemotions_dev.jsonl", _RARE | {"learning"}),
}


@dataclass(frozen=True)
class Row:
    text: str
    labels: frozenset[str]
    judged: frozenset[str]
    """The labels that this row can speak to."""
    lang: str
    source: str
    group: str
    """The author or the writing batch. A group is never divided between splits or folds."""
    split: str
    fold: int | None = None
    """Set where groups are too few and uneven to be placed by chance."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def split_of_author(group: str) -> str:
    by_chance = _SPLIT_OF_THE_REST[int(digest(group), 16) % len(_SPLIT_OF_THE_REST)]
    return _SPLIT_OF_AUTHOR.get(group, by_chance)


def written_rows(*splits: str) -> Iterator[Row]:
    """The model-written rows. A file's name starts with its split; `?` leaves topics unjudged."""
    for split in splits:
        for path in sorted(HERE.glob(f"rows/*/{split}-*.tsv")):
            lang = path.parent.name
            for states, topics, text in _table(path, columns=3):
                labels = _names(states) | _names(topics)
                if unknown := labels - LABELS:
                    raise ValueError(f"{path} has the unknown label {min(unknown)!r}")
                text = text.replace("\\n", "\n")
                judged = frozenset(STATES) if topics == "?" else LABELS
                yield Row(text, labels, judged, lang, "written", f"{lang}/{path.stem}", split)


def real_turns(data: Path, *splits: str) -> Iterator[Row]:
    """Real prompts. `source` is `random` or `unlabelled` for fair traffic, or `mined`."""
    by_hash = {key: rest for key, *rest in _table(HERE / "real_labels.tsv", columns=4)}
    for source in ("random", "mined", "unlabelled"):
        for row in records(data / "signals" / f"agent_turns_{source}.jsonl"):
            split = split_of_author(row["group"])
            if split not in splits or not row["train_ok"]:
                continue
            labels = frozenset(row["labels"])
            judged = frozenset(STATES) - set(row.get("borderline", ()))
            if source == "unlabelled":
                if digest(row["text"]) not in by_hash:
                    continue
                states, borderline, topics = map(_names, by_hash[digest(row["text"])])
                labels, judged = states | topics, judged - borderline | TOPICS_JUDGED_ON_REAL_TURNS
            yield Row(
                row["text"], labels & judged, judged, row["lang"], source, row["group"], split
            )


def background(data: Path) -> Iterator[Row]:
    """Text in other registers. It mostly teaches which everyday phrases mean nothing.

    Nobody labelled it for the states that it almost never shows; it counts as calm for those.
    """
    for source, (name, calm_for) in _BACKGROUND.items():
        for row in records(data / name):
            if row["train_ok"] and row["lang"] in LANGUAGES:
                labels = frozenset(row.get("labels", ())) & _EMOTIONS_THAT_CARRY_OVER
                judged = frozenset(row.get("judged", ())) & _EMOTIONS_THAT_CARRY_OVER | calm_for
                yield Row(row["text"], labels, judged, row["lang"], source, source, "train")


def records(path: Path) -> Iterator[dict[str, Any]]:
    for line in read_text(path, max_mb=100).split("\n"):
        if line.strip():
            yield json.loads(line)


def _table(path: Path, *, columns: int) -> Iterator[list[str]]:
    for number, line in enumerate(read_text(path, max_mb=10).split("\n"), 1):
        if not line.strip():
            continue
        cells = line.split("\t")
        if len(cells) != columns:
            raise ValueError(f"{path} line {number} needs {columns} tab-separated columns")
        yield cells


def _names(cell: str) -> frozenset[str]:
    return frozenset(name.strip() for name in cell.split(",")) - {"-", "?", ""}
