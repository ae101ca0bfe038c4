"""Readings in words. Figures are only for a message that asks about health or sleep."""

from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo
from typing import Any

from ...text.phrases import day, quoted, some, span
from . import wearables
from .neuroskill import Status
from .streaks import level
from .wearables import Reading

STEADY = 0.05
LEAST_SLEEP_S = 1_800


def spoken(score: str) -> str:
    return score.replace("_", " ")


def status(found: Status) -> str:
    parts = [
        f"pulse {score:.0f} bpm"
        if name == "hr"
        else f"{spoken(name)} {level(score)} ({score:.0f}/100)"
        for name, score in found["scores"].items()
    ]
    return f"headset now: {', '.join(parts)}" if parts else found["absence"]


def sleep(stages: Mapping[str, float]) -> str:
    if (total := sum(stages.values())) < LEAST_SLEEP_S:
        return "the headset recorded no sleep in the last 24 hours"
    return (
        f"sleep recorded in the last 24 hours: {span(total, exact=True)}"
        f" ({span(stages['deep'], exact=True)} deep, {span(stages['rem'], exact=True)} REM)"
    )


def short_sleep(stages: Mapping[str, float]) -> str | None:
    short = LEAST_SLEEP_S <= sum(stages.values()) < wearables.SHORT_SLEEP_S
    return "little sleep was recorded in the last 24 hours" if short else None


def trend(means: Mapping[str, Sequence[float]], *, figures: bool) -> str | None:
    """Directions only: NeuroSkill's "improved" means no more than "rose", even for drowsiness."""
    if not means:
        return "the headset has too few recordings to compare two weeks" if figures else None
    parts = []
    for name, (before, after) in means.items():
        change = after / before - 1
        way = "steady" if abs(change) <= STEADY else "higher" if change > 0 else "lower"
        parts.append(
            f"{spoken(name)} {way}" + (f" ({before:.0f} to {after:.0f})" if figures else "")
        )
    return f"headset, last 7 days against the 7 before: {', '.join(parts)}"


def labels(found: Sequence[Sequence[Any]], zone: tzinfo) -> str | None:
    dated = {
        quoted(text) + (f" ({day(datetime.fromtimestamp(at, zone))})" if 0 < at < 2**33 else ""): 0
        for text, at in found
    }
    return f"related labels in NeuroSkill: {', '.join(list(dated)[:3])}" if dated else None


def wearable(readings: Sequence[Reading], now: float) -> str:
    current = [
        f"{wearables.in_figures(each)} ({span(now - (each['at'] or now))} ago)"
        for each in readings
        if wearables.is_current(each, now)
    ]
    missing = [each["name"] for each in readings if not wearables.is_current(each, now)]
    parts = (", ".join(current), f"no current reading of {some(missing, 3)}" if missing else "")
    return f"wearable: {'; '.join(filter(None, parts))}"
