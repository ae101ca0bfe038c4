"""The dashboard's routes with 100,000 turns stored, against 10,000.

    python -m benchmarks.dashboard

Both stores hold the same 200 people over 30 days, with one model request a turn. The turns are
copies of 1,000 that the engine prepared, all with a note. Only the oldest 100 have the rare kinds.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from fastapi import FastAPI
from fastapi.testclient import TestClient

from hermes_attune import Attune, Turn
from hermes_attune.plugin.dashboard import router
from hermes_attune.routing.cost.records import REQUEST
from hermes_attune.rules.checking.check import HELD
from hermes_attune.services.profile import Profile
from hermes_attune.store import journal
from hermes_attune.store.keys import DAY_S

from .hooks import read_messages

SIZES = (10_000, 100_000)
PEOPLE, RARE_TURNS = 200, 100
RARE = {"dropped": {"source calendar": "failed: no file"}, "items": ["marker 1"]}
SENT = {"list_chars": 46_000, "saved_chars": 24_000, "fresh_tokens": 900, "read_tokens": 9_000}
ONE_PERSON = "person=telegram:7&chat=telegram:7"
CASES = {
    "First page": "/turns",
    "A page far back": "/turns?before=500",
    "Filter: with a note": "/turns?kind=noted",
    "Filter: a rare kind": "/turns?kind=failed",
    "Filter: one person": f"/turns?{ONE_PERSON}",
    "Filter: one person, a rare kind": f"/turns?{ONE_PERSON}&kind=markers",
    "Search: a common word": "/turns?q=reply",
    "Search: no match, one request": "/turns?q=zzzz",
    "Overview, as the tab asks": "/overview?ledger=false",
}
SLOW_CASES = {"Overview with the ledger": "/overview", "Report": "/report"}


def prepared_turns() -> list[journal.Entry]:
    with tempfile.TemporaryDirectory() as home:
        attune = Attune(home=home)
        for number, text in enumerate(read_messages(None)[:1_000]):
            attune.prepare(Turn(text, session_id=str(number // 10)))
        attune.close()
        return journal.since(Profile.at(Path(home)).store, 0)


def fill(home: Path, size: int, samples: list[journal.Entry]) -> None:
    store, start = Profile.at(home).store, time.time() - 29 * DAY_S
    with store.transaction() as connection:
        for number in range(size):
            sample, person = samples[number % len(samples)], f"telegram:{number // 10 % PEOPLE}"
            at, where = start + 29 * DAY_S * number / size, (number, number // 10, person, person)
            rare = RARE if number < RARE_TURNS else {}
            details = json.dumps(sample.details | rare, separators=(",", ":"))
            connection.execute(
                "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 1, 0, '')",
                (at, *where, sample.note, details),
            )
            held = [(HELD, {"rule": "never push", "tool": "terminal", "way": "refuse"})]
            for kind, data in [(REQUEST, SENT), *held * (number % 100 == 0)]:
                row = (at, kind, *where, json.dumps(data))
                connection.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
    store.close()


def compare(name: str, work: Callable[[int], object], rounds: int) -> None:
    times: dict[int, list[float]] = {size: [] for size in SIZES}
    for _ in range(rounds):
        for size in SIZES:
            started = time.process_time()
            work(size)
            times[size].append(1_000 * (time.process_time() - started))
    small, large = map(median, times.values())
    print(f"| {name} | {small:,.1f} ms | {large:,.1f} ms | {large / small:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=31)
    rounds = parser.parse_args().rounds
    app, samples = FastAPI(), prepared_turns()
    app.include_router(router)
    with tempfile.TemporaryDirectory() as root, TestClient(app) as client:
        for size in SIZES:
            fill(Path(root, str(size)), size, samples)

        def get(address: str, size: int) -> dict:
            os.environ["HERMES_HOME"] = str(Path(root, str(size)))
            return client.get(address).raise_for_status().json()

        def search_everything(size: int) -> None:
            before = 2**61
            while before:
                before = get(f"/turns?q=zzzz&before={before}", size)["next"]

        print("| Request | 10,000 turns | 100,000 turns | Ratio |\n|---|---|---|---|")
        for name, address in CASES.items():
            compare(name, partial(get, address), rounds)
        compare("Search: no match, to the end", search_everything, 3)
        for name, address in SLOW_CASES.items():
            compare(name, partial(get, address), 3)


if __name__ == "__main__":
    main()
