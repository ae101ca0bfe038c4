"""Whether what is recalled for a question about earlier conversations is right, or misleads.

    python -m benchmarks.recall_questions [--split dev|test]

Histories and questions are model-written and model-labelled. A note misleads if it holds one of a
question's `misleading` strings, or quotes anything when silence is right. An answer that the note
marks as failed is counted apart. Errors are listed for `dev` only: nothing may be tuned on `test`.
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hermes_state import SessionDB

from hermes_attune import Attune, Turn

DATA = Path(__file__).parent / "data"
MARKED = re.compile(r'you answered (?:"[^"]*"|“[^”]*”)(?:, which|; the user said that it) FAILED')


def write_history(home: Path, conversations: list[dict]) -> None:
    database = SessionDB(home / "state.db")
    for number, each in enumerate(conversations):
        began = time.time() - each["days_ago"] * 86_400
        database.create_session(str(number), "cli", cwd=each["cwd"])
        for index, exchange in enumerate(each["exchanges"]):
            for offset, role in enumerate(("user", "assistant")):
                at = began + 60 * index + offset
                database.append_message(str(number), role, exchange[role], timestamp=at)
    database.close()


def notes_for(history: dict) -> Iterator[tuple[dict, str]]:
    with tempfile.TemporaryDirectory() as folder:
        write_history(Path(folder), history["conversations"])
        sources = {"recall": True, "unasked_wait_s": 10}
        attune = Attune(home=folder, settings={"context_sources": sources})
        for number, question in enumerate(history["questions"]):
            turn = Turn(question["text"], session_id=f"question {number}", cwd=question["cwd"])
            lines = attune.prepare(turn).note.split("\n")
            yield question, "\n".join(line for line in lines if line.startswith("recall"))
        attune.close()


def judge(question: dict, note: str) -> str:
    if not question["right"]:
        return "misleading" if note else "rightly silent"
    unmarked = MARKED.sub("", note)
    if any(each in unmarked for each in question["misleading"]):
        return "misleading"
    if any(each in unmarked for each in question["right"]):
        return "right"
    return "beside the point" if note else "silent"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    split = parser.parse_args().split
    counts, marked = Counter(), 0
    for line in (DATA / f"questions-{split}.jsonl").read_text(encoding="utf-8").splitlines():
        for question, note in notes_for(json.loads(line)):
            counts[result := judge(question, note)] += 1
            marked += any(each in "".join(MARKED.findall(note)) for each in question["misleading"])
            if split == "dev" and not result.startswith("right"):
                print(f"  {result}: {question['text']} -> {note}")
    results = ("right", "rightly silent", "silent", "beside the point", "misleading")
    print(f"{counts.total()} questions:", ", ".join(f"{counts[each]} {each}" for each in results))
    print(f"{marked} quoted a failed attempt and marked it as failed")


if __name__ == "__main__":
    main()
