"""The morning brief: when one is due, and its words. No model is called."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any, cast

from ..core.errors import SourceError
from ..proactive.alerts import MAX_RESENDS
from ..proactive.languages import Messages, messages_for
from ..services.profile import Profile
from ..sources import calendar, weather
from ..sources.calendar.agenda import is_over
from ..sources.calendar.entries import Entry
from ..sources.gathering import Sources
from ..store import keys
from ..text.phrases import plain

LATE_BY = timedelta(hours=3)
"""After an outage or a snooze longer than this, the day's brief is skipped."""
EARLY_BEFORE = time(9)
MAX_EVENTS = 15
WET_PERCENT = 20


def claim_brief(profile: Profile, hour: time, now: datetime, last_one_failed: bool) -> bool:
    """Whether to send it now. No later or overlapping call is told so again. Raises StoreError."""
    wall = now.replace(tzinfo=None)
    slot = datetime.combine(wall.date() - timedelta(wall.time() < hour), hour)

    def decide(saved: dict[str, Any] | None) -> dict[str, Any]:
        last = saved if saved and saved["slot"] == str(slot) else {"sent": 0, "just_sent": False}
        again = last["just_sent"] and last_one_failed and last["sent"] <= MAX_RESENDS
        due = bool(again or not last["sent"])
        return {"slot": str(slot), "sent": last["sent"] + due, "just_sent": due}

    in_time = wall - slot <= LATE_BY
    return in_time and profile.store.update(keys.BRIEF, decide, patient=True)["just_sent"]


def write_brief(profile: Profile, sources: Sources, person: str, now: datetime) -> str:
    """Empty if this person has neither a calendar nor the weather."""
    say, lines = messages_for(profile, person), list[str]()
    if events := cast("calendar.Source | None", sources.built_in("calendar", person)):
        try:
            entries, problems = events.entries(now, 2)
        except SourceError as error:
            entries, problems = [], [str(error)]
        lines += _agenda(entries, now, not problems, say)
    if forecasts := cast("weather.Source | None", sources.built_in("weather", person)):
        lines.append(_forecast(forecasts, now.date(), say))
    heading = say["heading"].format(weekday=say["weekdays"][now.weekday()])
    return "\n".join([heading, *lines]) if lines else ""


def _agenda(events: Sequence[Entry], now: datetime, complete: bool, say: Messages) -> Iterator[str]:
    """What is left of today, all-day events first, and tomorrow's first event if it is early."""
    today = [each for each in events if each.start.date() <= now.date() and not is_over(each, now)]
    for each in sorted(today, key=lambda each: not each.all_day)[:MAX_EVENTS]:
        yield f"• {_line(each, now.date(), say)}"
    if len(today) > MAX_EVENTS:
        yield say["more"].format(count=len(today) - MAX_EVENTS)
    if not (today and complete):
        yield say["nothing" if complete else "incomplete"]
    tomorrow = now.date() + timedelta(1)
    first = next((e for e in events if e.is_meeting and e.start.date() == tomorrow), None)
    if first and first.start.time() < EARLY_BEFORE:
        yield say["early"].format(event=_line(first, tomorrow, say))


def _line(event: Entry, day: date, say: Messages) -> str:
    title = plain(event.title) + (f" ({plain(event.place)})" if event.place else "")
    timed = title if event.all_day else f"{event.start:%H:%M} {title}"
    if event.kind == "deadline":
        return str(say["due"].format(title=timed))
    if event.all_day or event.start.date() < day < event.end.date():
        return str(say["all_day"].format(title=title))
    if event.start.date() < day:
        return str(say["until"].format(time=f"{event.end:%H:%M}", title=title))
    return timed


def _forecast(source: weather.Source, today: date, say: Messages) -> str:
    try:
        day = next((each for each in source.days()[1] if each.date == today), None)
    except SourceError:
        day = None
    if day is None or day.low is None or day.high is None:
        return str(say["no_weather"])
    skies = [sky for code, sky in say["skies"].items() if int(code) <= day.code]
    span = say["range"].format(low=round(day.low), high=f"{round(day.high)}{source.degrees}")
    wet = [say["wet"].format(percent=round(day.wet))] if day.wet and day.wet >= WET_PERCENT else []
    forecast = say.get("comma", ", ").join([*skies[-1:], span, *wet])
    return f"{say['weather'].format(forecast=forecast)} (Open-Meteo.com)"
