"""Messages labelled with the sources that they need.

In rows/BATCH.txt, the line under `[LANGUAGE KIND]` holds model-written messages with `|` between.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hermes_attune.sources.mentions import EVERYDAY, ends
from hermes_attune.sources.needs import BRIEF_CHARS
from hermes_attune.text.files import UnreadableFile, read_text

from ..routing import corpus as routing
from ..signals.corpus import written_rows

ROWS = Path(__file__).parent / "rows"
DEVELOPMENT = Path(__file__).parents[2] / "benchmarks" / "data" / "everyday-dev.jsonl"
KINDS = ("agenda", "event", "weather", "both", "none")
BORROWED, TUNED_ON = "borrowed", "development"
_HEADING = re.compile(rf"\[\w\w ({'|'.join(KINDS)})\]")
_WEATHER = re.compile(r"\b(?:weather|rain|snow|forecast|umbrella|sunny)\b")
_NEVER_NEED_ONE = (("cronjob",), ("spotify",), ("file", "terminal"))


class Row(NamedTuple):
    text: str
    batch: str
    calendar: bool = False
    weather: bool = False
    listing: bool | None = None
    """None where the label does not say."""


def written() -> Iterator[Row]:
    for path in sorted(ROWS.glob("*.txt")):
        kind = ""
        for number, line in enumerate(read_text(path, max_mb=5).split("\n"), 1):
            if heading := _HEADING.fullmatch(line):
                kind = heading[1]
            elif line.strip() and not line.startswith("#"):
                if not kind or line.startswith("["):
                    raise UnreadableFile(f"{path}, line {number}: needs a [LANGUAGE KIND] heading")
                calendar, weather = kind in ("agenda", "event", "both"), kind in ("weather", "both")
                listing = {"agenda": True, "event": False}.get(kind)
                for text in line.split("|"):
                    yield Row(text, path.stem, calendar, weather, listing)


def development() -> Iterator[Row]:
    """Without the follow-ups that take a source from the message before."""
    for row in routing.json_lines(DEVELOPMENT):
        if not (row.get("previous") and row["sources"]):
            calendar, weather = ("calendar" in row["sources"]), ("weather" in row["sources"])
            yield Row(row["text"], TUNED_ON, calendar, weather)


def borrowed(data: Path) -> Iterator[Row]:
    """The router's requests. Those that its labels leave in doubt are left out."""
    spoken = [
        each
        for each in routing.public(data, train_ok=True)
        if each.source in ("clinc150", "slurp") and each.toolsets != ("homeassistant",)
    ]
    for each in (*spoken, *routing.written("train"), *routing.real_prompts(data, "train")):
        text = ends(each.text)
        if len(text) > BRIEF_CHARS:
            continue
        if each.source != "written" and each.toolsets == ("web",) and _WEATHER.search(text):
            yield Row(each.text, BORROWED, weather=True)
        elif each.toolsets in _NEVER_NEED_ONE or not _in_doubt(text):
            yield Row(each.text, BORROWED)


def remarks() -> Iterator[Row]:
    """The detector's rows. People who say how their day is going are not asking about it."""
    for row in written_rows("train"):
        text = ends(row.text)
        other = row.labels and row.labels.isdisjoint({"schedule", "weather"})
        if other and len(text) <= BRIEF_CHARS and not _in_doubt(text):
            yield Row(row.text, BORROWED)


def _in_doubt(text: str) -> bool:
    return any(EVERYDAY.search(n, text) for n in ("sky", "forecast", "gear", "agenda", "plans"))
