"""A wearable's readings, as Home Assistant entities."""

import re
from collections.abc import Sequence
from typing import Any, TypedDict

from ...core.errors import SourceError
from ...core.host import Host
from ...services.http import Service, with_secrets
from ...settings.sources import HOME_ASSISTANT_TOKEN
from ...text.json_fields import at, instant, number
from ...text.phrases import plain
from ..response_cache import Kept

MAX_ENTITIES = 20
REFRESH_S = 60
MOMENTARY_S = 30 * 60
DAILY_S = 24 * 3_600
SHORT_SLEEP_S = 6 * 3_600
_SECONDS_IN = {"h": 3_600, "min": 60, "s": 1, "ms": 0.001}
_MOMENTARY = re.compile(r"heart rate|pulse|\bhr\b|stress|body battery")
_DAILY = re.compile(r"resting|variability|average|\bavg|lowest|\bmin|\bmax|sleep|daily|duration")
_PART_OF_SLEEP = re.compile(
    r"deep|\brem\b|light|\bcore\b|latency|onset|fall\w* asleep|(until|before) asleep|wake|nap"
    r"|goal|need|debt|restless|snor"
)
# Words in an entity's name, the range of the score that is worth a mention, and the mention.
_QUALITIES = (
    (r"sleep (score|performance|quality)", 1, 60, "poor sleep"),
    (r"readiness", 1, 60, "low readiness"),
    (r"recovery( score)?( |$)(?!time|index|high|day)", 1, 34, "low recovery"),
    (r"body battery( most recent)?( |$)(?!charged|drained|lowest|highest)", 1, 26, "low energy"),
    (r"stress (level|score)", 76, 101, "high stress"),
)


class Reading(TypedDict):
    name: str
    words: str
    """The entity's id and name in lower case, which say what it measures."""
    state: str
    unit: str
    at: float | None


def read(url: str, entities: Sequence[str], host: Host, kept: Kept) -> list[Reading]:
    """Hermes' own HASS_TOKEN is used for Hermes' own HASS_URL, and sent to no other address."""
    hermes_url = host.secret("HASS_URL").strip().rstrip("/")
    url = with_secrets(url, host).rstrip("/") or hermes_url
    token = host.secret(HOME_ASSISTANT_TOKEN)
    token = (token or (host.secret("HASS_TOKEN") if url == hermes_url else "")).strip()
    if not url:
        raise SourceError("Home Assistant has no address; set health.home_assistant_url")
    if not token:
        raise SourceError(
            f"Home Assistant has no token; add {HOME_ASSISTANT_TOKEN} to Hermes' .env"
        )
    if len(entities) > MAX_ENTITIES:
        raise SourceError(f"health.entities is over the limit of {MAX_ENTITIES}")
    service = Service("Home Assistant", url, token=token, fix=f"check {HOME_ASSISTANT_TOKEN}")

    def load(before: object) -> list[Reading]:
        replies = {each: service.request(f"/api/states/{each}", allow=(404,)) for each in entities}
        if all(reply.status == 404 for reply in replies.values()):
            raise SourceError(f"Home Assistant has no entity {entities[0]}; check health.entities")
        return [
            _reading(entity, {} if reply.status == 404 else reply.mapping())
            for entity, reply in replies.items()
        ]

    return kept.get((url, token, entities), REFRESH_S, load)


def is_current(reading: Reading, now: float) -> bool:
    if reading["at"] is None or reading["state"].lower() in ("", "unknown", "unavailable", "none"):
        return False
    momentary = _MOMENTARY.search(reading["words"]) and not _DAILY.search(reading["words"])
    return now - reading["at"] <= (MOMENTARY_S if momentary else DAILY_S)


def quality(reading: Reading) -> str | None:
    """What is notable in it, without the number. A pulse or a weight is never judged."""
    words, value = reading["words"], number(reading["state"], 0.0)
    if _PART_OF_SLEEP.search(words):
        return None
    if unit := _SECONDS_IN.get(reading["unit"]):
        is_total = re.search(r"total sleep|sleep (duration|time)|asleep", words)
        return "short sleep" if is_total and 0 < value * unit < SHORT_SLEEP_S else None
    for pattern, lowest, below, said in _QUALITIES:
        if re.search(pattern, words) and lowest <= value < below:
            return said
    return None


def in_figures(reading: Reading) -> str:
    value = number(reading["state"], None)
    shown = reading["state"] if value is None else f"{round(value, 1):g}"
    return f"{reading['name']} {shown} {reading['unit']}".strip()


def _reading(entity: str, state: dict[str, Any]) -> Reading:
    name = plain(at(state, "attributes", "friendly_name") or entity, 40)
    return Reading(
        name=name,
        words=f"{entity.partition('.')[2]} | {name}".lower().replace("_", " "),
        state=plain(state.get("state"), 30),
        unit=plain(at(state, "attributes", "unit_of_measurement"), 12),
        # Not last_reported, which moves whenever an integration repeats an old value.
        at=instant(state.get("last_updated")),
    )
