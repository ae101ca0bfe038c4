"""How often the skill that is named, and the conversation that is quoted, are the right ones.

    python -m benchmarks.source_matching [--split dev|test]

Skills, conversations and messages are model-written and model-labelled, and the splits share
none. Each message goes through the whole engine, so one that fires nothing counts as a miss.
Errors are listed for `dev` only: nothing may be tuned on `test`.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hermes_state import SessionDB

from hermes_attune import Attune, Turn

DATA = Path(__file__).parent / "data"
FIRST_DAY = datetime(2026, 1, 1, 12, tzinfo=UTC)

Reader = Callable[[str], list[str]]
"""Gives the skills or conversations that a note brings up."""


def install_skills(home: Path, rows: list[dict]) -> Reader:
    for row in rows:
        (folder := home / "skills" / row["skill"]).mkdir(parents=True)
        front = {"description": row["description"], "metadata": {"hermes": {"tags": row["tags"]}}}
        (folder / "SKILL.md").write_text(f"---\n{json.dumps(front)}\n---\n", encoding="utf-8")
    return re.compile(r'installed skill "([^"]+)"').findall


def write_conversations(home: Path, rows: list[dict]) -> Reader:
    """One a day, so that a quote's date says where it is from."""
    database, names = SessionDB(home / "state.db"), {}
    for number, row in enumerate(rows):
        began, name = FIRST_DAY + timedelta(number), row["conversation"]
        names[str(began.astimezone().date())] = name
        database.create_session(name, "cli")
        for index, text in enumerate(row["messages"]):
            role = "assistant" if index % 2 else "user"
            database.append_message(name, role, text, timestamp=began.timestamp() + index)
    database.close()
    return lambda note: list({names[day] for day in re.findall(r"conversation on (\S+)\)", note)})


def score(source: str, split: str, prepare: Callable[[Path, list[dict]], Reader]) -> None:
    lines = (DATA / f"{source}-{split}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    messages = [row for row in rows if "text" in row]
    offered = right = found = silent = 0
    with tempfile.TemporaryDirectory() as folder:
        read = prepare(Path(folder), [row for row in rows if "text" not in row])
        sources = {source: True, "unasked_wait_s": 10}
        attune = Attune(home=folder, settings={"context_sources": sources})
        for number, row in enumerate(messages):
            briefing = attune.prepare(Turn(row["text"], session_id=str(number)))
            given, fired = read(briefing.note), [*briefing.signals, *briefing.topics]
            fitting = [each for each in given if each in row["fits"]]
            offered, right, found = offered + len(given), right + len(fitting), found + any(fitting)
            silent += bool(row["fits"]) and not fired and not fitting
            if split == "dev" and (given != fitting or (row["fits"] and not fitting)):
                print(f"  {row['text']} {fired}: gave {given}, wanted {row['fits']}")
        attune.close()
    wanted = sum(bool(row["fits"]) for row in messages)
    print(
        f"{source}, {len(messages)} messages: precision {right / max(1, offered):.2f}"
        f" ({right} of {offered}), recall {found / wanted:.2f} ({found} of {wanted});"
        f" {silent} of the misses fired no state or topic"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    split = parser.parse_args().split
    score("skills", split, install_skills)
    score("recall", split, write_conversations)


if __name__ == "__main__":
    main()
