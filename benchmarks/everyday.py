"""How often an everyday question gets the source that it needs, and no private one otherwise.

    python -m benchmarks.everyday [--split dev|test]

The questions are model-written and model-labelled, in seven languages. Each goes through the whole
engine, with a calendar in its language and a stand-in for Open-Meteo. Errors are listed for `dev`
only: the model is trained on it, and nothing may be tuned on `test`.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from hermes_attune import Attune, Turn

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from rig.services.calendars import calendar, meeting
from rig.services.open_meteo import OpenMeteo

DATA = Path(__file__).parent / "data"
_ANSWER = re.compile(r"\n(calendar|weather) \(data[^)]*\): (No title)?")


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def note_for(attune: Attune, row: dict, session: str) -> str:
    history = []
    if previous := row.get("previous"):
        note = attune.prepare(Turn(previous, session_id=session)).note
        asked = {"role": "user", "content": previous, "api_content": f"{previous}\n\n{note}"}
        history = [asked, {"role": "assistant", "content": "Here you are."}]
    return attune.prepare(Turn(row["text"], history=history, session_id=session)).note


def score(rows: list[dict], *, show: bool = False) -> Counter:
    """An event that is searched for and not found counts as a miss."""
    totals, now = Counter(), datetime.now(UTC).timestamp()
    events = json.loads((DATA / "everyday_events.json").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder, OpenMeteo() as weather:
        for language, titles in events.items():
            path = Path(folder, f"{language}.ics")
            meetings = (meeting(title, now + 86_400 * day) for day, title in enumerate(titles, 2))
            path.write_bytes(calendar(*meetings).encode())
            sources = {"calendar": {"urls": [str(path)]}, "weather": weather.options}
            waits = {"asked_wait_s": 10, "unasked_wait_s": 10}
            attune = Attune(settings={"context_sources": sources | waits})
            for number, row in enumerate(each for each in rows if each["lang"] == language):
                answers = _ANSWER.findall(note_for(attune, row, str(number)))
                given, wanted = {name for name, none in answers if not none}, set(row["sources"])
                right = wanted <= given if wanted else not answers
                kind = "need" if wanted else "need none"
                totals.update(
                    [
                        kind,
                        *[f"{kind} right"] * right,
                        *["extra"] * (bool(wanted) and given > wanted),
                    ]
                )
                if show and (not right or given != wanted):
                    print(
                        f"  {row['text']} ({row.get('previous') or ''}): {answers}, wanted {wanted}"
                    )
            attune.close()
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    split = parser.parse_args().split
    totals = score(read_rows(DATA / f"everyday-{split}.jsonl"), show=split == "dev")
    right, wrong = totals["need right"], totals["need none"] - totals["need none right"]
    print(
        f"every source that is needed: {right / totals['need']:.1%} ({right} of {totals['need']}),"
        f" {totals['extra']} of them with another as well\n"
        f"a private source where none is needed: {wrong / totals['need none']:.1%}"
        f" ({wrong} of {totals['need none']})"
    )


if __name__ == "__main__":
    main()
