"""Recall's speed and hit rate over a large history.

    python -m benchmarks.recall [--messages 100000]

The history is generated: made-up words with Zipf frequencies, from the local user, other
people and tools, in a state.db with Hermes' own schema and indexes. So the hit rate shows that
the search reaches any message, not how well it reads natural language.
"""

import argparse
import itertools
import random
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from hermes_state import SessionDB

from hermes_attune import Turn
from hermes_attune.core.signals import Signals
from hermes_attune.engine.prepare import Engine
from hermes_attune.formats.transcript import Transcript
from hermes_attune.recall.step import contribute
from hermes_attune.services.context import TurnContext
from hermes_attune.services.profile import Profile
from hermes_attune.services.state import TurnState
from hermes_attune.signals.pushback import outcome_of

VOCABULARY = 30_000
SKIPPED_RANKS = 100
"""The commonest words of a language are filler, which is never searched for."""
SESSION_MESSAGES = 40
ROLES = (("user", 15), ("assistant", 8), ("tool", 120), ("assistant", 60))
QUERIES = 200


class Language:
    def __init__(self, seed: int, known: Sequence[str] = ()) -> None:
        """`known` words take ranks among the commonest 3,000."""
        self.random = random.Random(seed)
        syllables = [a + b for a in "bdfghklmnprtvz" for b in "aeiou"]
        words = {"".join(self.random.choices(syllables, k=3)) + "k" for _ in range(VOCABULARY)}
        self._words = sorted(words)
        self.random.shuffle(self._words)
        for word in known:
            self._words.insert(self.random.randrange(3_000), word)
        ranks = range(SKIPPED_RANKS, SKIPPED_RANKS + len(self._words))
        self._weights = list(itertools.accumulate(1 / rank for rank in ranks))

    def say(self, count: int) -> list[str]:
        return self.random.choices(self._words, cum_weights=self._weights, k=count)


def write_history(path: Path, count: int, language: Language) -> list[str]:
    """Returns what the local user wrote."""
    SessionDB(path).close()
    own, began = [], time.time() - count * 60
    with closing(sqlite3.connect(path)) as connection, connection:
        for number in range(count):
            session, at = number // SESSION_MESSAGES, began + number * 60
            source = "cli" if session % 2 == 0 else "telegram"
            if number % SESSION_MESSAGES == 0:
                connection.execute(
                    "INSERT INTO sessions (id, source, started_at) VALUES (?, ?, ?)",
                    (str(session), source, at),
                )
            role, length = ROLES[number % len(ROLES)]
            text = " ".join(language.say(length))
            connection.execute(
                "INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, ?, ?, ?)",
                (str(session), role, text, at),
            )
            if (role, source) == ("user", "cli"):
                own.append(text)
    return own


def search(source: TurnState, words: list[str], asked: bool) -> tuple[float, str]:
    text = " ".join(words)
    signals = Signals(topics={"recall": 1}) if asked else Signals({"frustration": 1})
    context = TurnContext(source, Turn(text), text, text, Transcript(), 0, signals=signals)
    started = time.thread_time()
    part = contribute(context, outcome_of)
    answer = "\n".join(item.text for item in part.items) if part else ""
    return 1000 * (time.thread_time() - started), answer


def scan_ms(path: Path) -> float:
    """The baseline: one word, by reading every message."""
    with closing(sqlite3.connect(path)) as connection:
        started = time.thread_time()
        connection.execute("SELECT count(*) FROM messages WHERE content LIKE '%zzz%'").fetchone()
        return 1000 * (time.thread_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    language = Language(args.seed)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        own = write_history(home / "state.db", args.messages, language)
        source = Engine(Profile.at(home)).unprepared(Turn(""))
        baseline = median(scan_ms(home / "state.db") for _ in range(3))
        print(f"{args.messages:,} messages; a plain scan for one word takes {baseline:.0f} ms")
        kinds = {
            "refers back with 3 of a message's words": (3, 0, True),
            "refers back with 3 of its words and 1 other": (3, 1, True),
            "signal, with 8 of its words and 2 others": (8, 2, False),
            "signal, with 12 unrelated words": (0, 12, False),
        }
        for kind, (shared, others, asked) in kinds.items():
            times, found = [], 0
            for target in language.random.sample(own, QUERIES):
                words = language.random.sample(target.split(), shared) + language.say(others)
                ms, answer = search(source, words, asked)
                times.append(ms)
                found += target in answer if shared else bool(answer)
            print(
                f"{kind}: median {median(times):.1f} ms ({median(times) / baseline:.2f} of a scan),"
                f" 95th percentile {quantiles(times, n=20)[-1]:.1f}, worst {max(times):.1f};"
                f" quoted {'it' if shared else 'something'} in {found} of {QUERIES}"
            )


if __name__ == "__main__":
    main()
