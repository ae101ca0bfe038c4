"""A scripted working week, ticked every five minutes from the files alone, as under cron.

The calendar is the real source on a real file. The other facts come from a scripted source,
through the public protocol. Daylight saving ends on the Sunday.
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from hermes_attune.core.host import Host
from hermes_attune.engine.tick import local_audience, tick
from hermes_attune.services.profile import Profile
from hermes_attune.settings.file import SettingsFile
from hermes_attune.sources.gathering import Sources
from hermes_attune.store import Store

ZONE = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2027, 10, 25, tzinfo=ZONE)
TICK_S = 300
DAILY_CAP = 3
CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:standup
SUMMARY:Standup
DTSTART;TZID=Europe/Berlin:20271025T093000
DURATION:PT15M
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR
EXDATE;TZID=Europe/Berlin:20271028T093000
END:VEVENT
BEGIN:VEVENT
UID:night
SUMMARY:Night call
DTSTART;TZID=Europe/Berlin:20271026T060000
DURATION:PT30M
END:VEVENT
BEGIN:VEVENT
UID:cancelled
SUMMARY:Cancelled retro
STATUS:CANCELLED
DTSTART;TZID=Europe/Berlin:20271029T150000
DURATION:PT1H
END:VEVENT
END:VCALENDAR
"""
STANDUP_DAYS = (0, 1, 2, 4)


def at(day: int, hour: float) -> float:
    return (MONDAY + timedelta(days=day, hours=hour)).timestamp()


@dataclass(frozen=True)
class Fact:
    text: str
    start: float
    end: float
    due_at: float | None
    """When the owner should be told; None for never."""
    dated: bool = False


FACTS = (
    Fact("Old review", at(-3, 10), at(9, 0), None, dated=True),
    Fact("Review of the parser", at(0, 11), at(2, 10), at(0, 11), dated=True),
    Fact("Red build at night, mended by dawn", at(0, 23), at(1, 2), None, dated=True),
    Fact("Red build at night, still red", at(1, 3), at(1, 12), at(1, 8), dated=True),
    Fact("Battery low", at(1, 16), at(1, 17), at(1, 16)),
    Fact("Review past the day's cap", at(1, 18), at(4, 0), at(2, 8), dated=True),
    Fact("Disk nearly full", at(2, 13), at(4, 12), at(2, 13)),
    Fact("Two at once, first", at(3, 14), at(3, 18), at(3, 14), dated=True),
    Fact("Two at once, second", at(3, 14), at(3, 18), at(3, 14), dated=True),
    Fact("Review during an outage", at(4, 13.5), at(6, 0), at(4, 15), dated=True),
    Fact("Battery low", at(5, 20), at(5, 21), at(5, 20)),
    Fact("Review as the clocks change", at(6, 1), at(9, 0), at(6, 8), dated=True),
)
OUTAGE = (at(4, 13), at(4, 15))


class Scripted:
    name, poll_interval = "scripted", 0

    async def alerts(self, now: float) -> list[dict[str, object]]:
        if OUTAGE[0] <= now < OUTAGE[1]:
            raise OSError("the service is down")
        return [
            {"key": fact.text, "text": fact.text, "since": fact.start if fact.dated else None}
            for fact in FACTS
            if fact.start <= now < fact.end
        ]


@dataclass
class Outcome:
    ticks: int = 0
    model_calls: int = 0
    sent: list[tuple[float, str]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def simulate(days: int = 7) -> Outcome:
    outcome = Outcome()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "work.ics").write_text(CALENDAR, encoding="utf-8")
        calendar = {"urls": [str(home / "work.ics")]}
        settings = {"proactive": True, "context_sources": {"calendar": calendar}}
        config = {"plugins": {"entries": {"attune": {"settings": settings}}}}
        (home / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
        for now in range(int(at(0, 0)), int(at(days, 0)), TICK_S):
            outcome.ticks += 1
            if message := _tick_once(home, now, outcome):
                outcome.sent.append((now, message))
    outcome.faults = list(_faults(outcome, days))
    return outcome


def _tick_once(home: Path, now: float, outcome: Outcome) -> str:
    def model(*_: object, **__: object) -> str:
        outcome.model_calls += 1
        return ""

    store = Store(home / "attune" / "attune.db", lambda: now)
    host = Host(home, model=model, timezone=lambda: ZONE.key)
    profile = Profile(SettingsFile(home / "config.yaml").current, store, host)
    sources = Sources(profile, [Scripted()])
    try:
        return tick(profile, sources, local_audience(profile), now)
    finally:
        sources.close()
        store.close()


def _faults(outcome: Outcome, days: int) -> Iterator[str]:
    due = [(fact.due_at, fact.text) for fact in FACTS if fact.due_at]
    due += [(at(day, 9) + 20 * 60, "Standup") for day in STANDUP_DAYS]
    lines = [(when, line) for when, message in outcome.sent for line in message.split("\n")]
    for when, text in (each for each in due if each[0] < at(days, 0)):
        on_time = (each for each in lines if text in each[1] and 0 <= each[0] - when <= TICK_S)
        if found := next(on_time, None):
            lines.remove(found)
        else:
            yield f"not sent at {_clock(when)}: {text}"
    yield from (f"not due at {_clock(when)}: {line}" for when, line in lines)
    times = [datetime.fromtimestamp(when, ZONE) for when, _ in outcome.sent]
    yield from (f"in quiet hours: {time}" for time in times if not 8 <= time.hour < 22)
    per_day = Counter(time.date() for time in times)
    yield from (f"over the cap on {day}" for day, count in per_day.items() if count > DAILY_CAP)
    if outcome.model_calls:
        yield f"{outcome.model_calls} model calls"


def _clock(when: float) -> str:
    return f"{datetime.fromtimestamp(when, ZONE):%a %H:%M}"


def main() -> int:
    outcome = simulate()
    for when, message in outcome.sent:
        print(_clock(when), message.replace("\n", " / "))
    alerts = sum(message.count("\n") + 1 for _, message in outcome.sent)
    print(f"\n{outcome.ticks} ticks, {alerts} alerts in {len(outcome.sent)} messages")
    print(
        f"{outcome.model_calls} model calls, {len(outcome.faults)} faults",
        *outcome.faults,
        sep="\n",
    )
    return 1 if outcome.faults else 0


if __name__ == "__main__":
    sys.exit(main())
