"""Deciding what one tick sends: only news, to someone who wants it, at a decent hour."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, tzinfo
from typing import Any

from ..core.alert import Alert
from ..services.profile import Profile
from ..store import keys
from ..store.mutes import all_muted
from ..text.safe import quote_safe
from . import outbox
from .alert_log import ALERTS_PER_MESSAGE, AlertLog, Findings, fact_of
from .languages import Messages
from .snooze import is_snoozed

MAX_ALERT_CHARS = 160


@dataclass(frozen=True)
class Audience:
    person: str
    """The owner who alone reads the message; empty if others might, so nothing private is sent."""
    chat: str
    also: str = ""
    """The same human's other id. The local user is taken to be the only listed owner."""

    @property
    def people(self) -> list[str]:
        return [person for person in (self.person, self.also) if person]


@dataclass(frozen=True)
class Delivery:
    """What the scheduler knows of this tick."""

    last_one_failed: bool = False


def claim_due(
    profile: Profile,
    findings: Findings,
    audience: Audience,
    now: float,
    zone: tzinfo,
    delivery: Delivery | None = None,
) -> list[tuple[str, Alert]]:
    """The alerts to send now, by source. No later or overlapping call gets them again.

    Raises StoreError: with no record of what was said, saying anything could nag.
    """
    settings = profile.settings().proactive
    local = datetime.fromtimestamp(now, zone)
    hushed = local.time() in settings.quiet_hours or wants_quiet(profile, audience, now)
    due: list[tuple[str, Alert]] = []

    def decide(saved: dict[str, Any] | None) -> dict[str, Any]:
        log = keys.load(AlertLog, saved or {})
        if delivery:
            log.settle_last_message(undelivered=delivery.last_one_failed)
        news = [each for each in log.news(findings, now) if each[1].kind not in settings.disabled]
        today = sum(datetime.fromtimestamp(at, zone).date() == local.date() for at in log.sent_at)
        if news and not hushed and today < settings.daily_cap:
            due.extend(news[:ALERTS_PER_MESSAGE])
            log.tell(due, now)
            if delivery:
                log.last_message = [[source, fact_of(alert)] for source, alert in due]
        return asdict(log)

    profile.store.update(keys.ALERT_LOG, decide, patient=True)
    return due


def in_language(alert: Alert, say: Messages) -> str:
    """An alert that does not give its facts apart from its text keeps its own words."""
    try:
        return str(say[alert.kind].format_map(alert.values)) if alert.values else alert.text
    except KeyError:
        return alert.text


def compose(profile: Profile, lines: Sequence[str], people: Sequence[str], now: float) -> str:
    """One message, which is kept for the next turn of each of `people`."""
    texts = [quote_safe(line, MAX_ALERT_CHARS) for line in lines]
    for person in people:
        outbox.keep(profile.store, person, texts, now)
    return "\n".join(outbox.numbered(texts))


def wants_quiet(profile: Profile, audience: Audience, now: float) -> bool:
    if (audience.person, audience.chat) in all_muted(profile.store):
        return True
    return any(is_snoozed(profile.store, person, now) for person in audience.people)
