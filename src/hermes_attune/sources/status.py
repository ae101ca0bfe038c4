"""How each source is doing, from the store alone: nothing is loaded or called."""

from dataclasses import dataclass
from typing import Literal

from ..services.profile import Profile
from ..settings.sources import SourceOptions
from ..store import Store, journal
from .runtime.cache import Record
from .runtime.registered import key_prefix

State = Literal["off", "unused", "ok", "failing", "limited"]
_LEADS = {"time": "Local time: ", "skills": "The installed skill ", "recall": "recall (data"}
_NOT_ANSWERS = ("failure:", "limit:", "covered:", "slow:")


@dataclass(frozen=True)
class Status:
    name: str
    state: State
    """`unused` is on, but not called in the last day; `limited` is waiting out a rate limit."""
    age_s: float | None = None
    """Of the latest answer."""
    error: str = ""
    text: str = ""
    """The latest thing that it said. It may be private: show it to the local user only."""
    owner: str = ""


def statuses(profile: Profile) -> list[Status]:
    """Of the built-in sources and then the custom ones, whether on or off."""
    sources = profile.settings().context_sources.by_name()
    return [_status(name, options, profile.store) for name, options in sources.items()]


def _status(name: str, options: SourceOptions, store: Store) -> Status:
    if not options.enabled:
        return Status(name, "off", owner=options.owner)
    if name in _LEADS:
        return _step_status(name, options, store)
    now, prefix = store.clock(), key_prefix(name, options)
    newest: dict[str, Record] = {}
    for key, _, _, row in sorted(store.scan(prefix), key=lambda found: found[3][0]):
        newest[key.removeprefix(prefix)] = Record(*row)
    answers = [each for key, each in newest.items() if not key.startswith(_NOT_ANSWERS)]
    said = [each for each in answers if each.value and isinstance(each.value, str)]
    failures = [each for key, each in newest.items() if key.startswith("failure:")]
    failure = max((each for each in failures if each.value["error"]), key=_at, default=None)
    latest = max(said or answers, key=_at, default=None)
    limit = newest.get("limit:")
    state: State = "ok" if latest else "unused"
    if limit and now < limit.at + limit.value["rest_s"]:
        state = "limited"
    elif failure and not _recovered(failure, answers, now):
        state = "failing"
    return Status(
        name,
        state,
        age_s=max(0.0, now - latest.at) if latest else None,
        error=failure.value["error"] if failure else "",
        text=latest.value if latest and said else "",
        owner=options.owner,
    )


def _recovered(failure: Record, answers: list[Record], now: float) -> bool:
    """Another of its calls has worked since, and the failed one is no longer being tried."""
    rested = now > failure.at + 2 * failure.value["rest_s"]
    return bool(rested) and any(each.at > failure.at for each in answers)


def _step_status(name: str, options: SourceOptions, store: Store) -> Status:
    """A step caches nothing, so its latest line or failure is read from the journal."""
    for entry in journal.page(store, 100):
        reason = entry.details.get("dropped", {}).get(f"source {name}", "")
        if reason.startswith("failed: "):
            error = reason.removeprefix("failed: ")
            return Status(name, "failing", error=error, owner=options.owner)
        for line in entry.note.split("\n"):
            if line.startswith(_LEADS[name]):
                age_s = max(0.0, store.clock() - entry.at)
                return Status(name, "ok", age_s, text=line, owner=options.owner)
    return Status(name, "ok" if name == "time" else "unused", owner=options.owner)


def _at(record: Record) -> float:
    return record.at
