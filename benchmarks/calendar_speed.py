"""What a new calendar question costs after the first read, against one parse of the file.

python benchmarks/calendar_speed.py [--events 10000]
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

import icalendar

from hermes_attune.core.host import Host
from hermes_attune.services.profile import Profile
from hermes_attune.settings import parse_settings
from hermes_attune.sources.calendar import Source
from hermes_attune.sources.protocol import SourceTurn
from hermes_attune.store import Store

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)
FIRST = "what is on my calendar?"
QUESTIONS = (
    "what is on tomorrow?",
    "what do I have next week?",
    "when is the dentist?",
    "what is on 14 April?",
    "am I free on 7 September?",
    "what did I have on 12 January?",
)
RULES = ("FREQ=WEEKLY", "FREQ=WEEKLY;INTERVAL=2", "FREQ=MONTHLY", "FREQ=YEARLY")


def calendar_text(events: int, recurring: float) -> str:
    """Starts are spread over the last two years and the next. No series ever ends."""
    chance, lines = random.Random(0), ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number in range(events):
        start = NOW + timedelta(chance.randint(-730, 365), hours=chance.randint(0, 8))
        lines += [
            f"BEGIN:VEVENT\nUID:{recurring}-{number}\nDTSTAMP:20260101T000000Z",
            f"SUMMARY:{'Project meeting' if number % 100 else 'Dentist'} {number}",
            f"DTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}\nDURATION:PT45M\nLOCATION:Room 4",
            *([f"RRULE:{chance.choice(RULES)}"] if chance.random() < recurring else []),
            "END:VEVENT",
        ]
    return "\n".join([*lines, "END:VCALENDAR", ""])


def cpu_ms(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return 1_000 * (time.process_time() - began)


def measure(events: int, recurring: float, home: Path) -> None:
    text = calendar_text(events, recurring)
    (home / "all.ics").write_text(text, encoding="utf-8")
    options = {"calendar": {"urls": ["all.ics"]}, "asked_wait_s": 10}
    settings = parse_settings({"context_sources": options})
    store = Store(home / "attune.db", NOW.timestamp)
    profile = Profile(lambda: settings, store, Host(home, timezone=lambda: "UTC"))
    source = Source(settings.context_sources.by_name()["calendar"], profile)

    def ask(words: str) -> None:
        turn = SourceTurn(words, words=words, now=NOW.timestamp(), zone=UTC, room=1_200)
        answer = source.fetch(turn, {"schedule": 1.0}) or ""
        if '"' not in answer or "Incomplete" in answer:
            raise SystemExit(f"{words} was answered with: {answer}")

    parse = cpu_ms(partial(icalendar.Calendar.from_ical, text))
    print(f"\n{events:,} events, {recurring:.0%} recurring. One parse: {parse:.0f} ms")
    costs = {words: cpu_ms(partial(ask, words)) for words in (FIRST, *QUESTIONS)}
    costs["median after the first"] = median(costs[words] for words in QUESTIONS)
    for words, cost in costs.items():
        print(f"  {words:32} {cost:6.0f} ms  {cost / parse:.3f} of a parse")
    store.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000)
    events = parser.parse_args().events
    for recurring in (0, 0.25):
        with tempfile.TemporaryDirectory() as home:
            measure(events, recurring, Path(home))


if __name__ == "__main__":
    main()
