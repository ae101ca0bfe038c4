"""Deciding what one tick sends: only news, to someone who wants it, at a decent hour."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, tzinfo
from typing import Any

from ..core.alert import Alert
from ..services.profile import Profile
from ..store import keys
from ..store.keys import DAY_S
from ..store.mutes import all_muted
from ..text.safe import quote_safe
from . import outbox
from .languages import Messages
from .snooze import is_snoozed

ALERTS_PER_MESSAGE = 6
EVENT_REMEMBERED_S = 7 * DAY_S
"""An event that drops out of one reply and is back in the next is not news."""
UNCHECKED_REMEMBERED_S = 90 * DAY_S
MAX_RESENDS = 3

Findings = Mapping[str, Sequence[Alert] | None]
"""What holds now, by source. None for a source that could not be checked."""
MAX_ALERT_CHARS = 160


@dataclass
class AlertLog:
    """Tells news from what the owner has already been told. It holds checksums and times only."""

    watching_since: dict[str, float] = field(default_factory=dict)
    told: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    """By source and fact: when it was last seen, whether it is an event, and whether it is gone."""
    sent_at: list[float] = field(default_factory=list)
    last_message: list[list[str]] = field(default_factory=list)
    """Source and fact of each alert that the last scheduled tick sent."""
    resends: int = 0

    def news(self, findings: Findings, now: float) -> list[tuple[str, Alert]]:
        """Take in a check, and give what the owner has not been told, most pressing first."""
        self.sent_at = [at for at in self.sent_at if abs(now - at) < 2 * DAY_S]
        fresh: list[tuple[str, Alert]] = []
        for source in {*self.told, *findings}:
            alerts = findings.get(source)
            if alerts is not None:
                fresh += [(source, alert) for alert in self._untold(source, alerts, now)]
            self._let_go(source, alerts, now)
        return sorted(fresh, key=lambda each: (each[1].due or float("inf"), each[0], each[1].key))

    def tell(self, alerts: Sequence[tuple[str, Alert]], now: float) -> None:
        for source, alert in alerts:
            self._mark(source, alert, now)
        self.sent_at.append(now)

    def settle_last_message(self, *, undelivered: bool) -> None:
        """If the chat service refused the last message, its alerts are news again."""
        if self.last_message and undelivered and self.resends < MAX_RESENDS:
            for source, fact in self.last_message:
                self.told.get(source, {}).pop(fact, None)
            del self.sent_at[-1:]
            self.resends += 1
        else:
            self.resends = 0
        self.last_message = []

    def _untold(self, source: str, alerts: Sequence[Alert], now: float) -> list[Alert]:
        first_check = source not in self.watching_since
        start = self.watching_since[source] = min(self.watching_since.get(source, now), now)
        # A source that does not date its items, and opens with a heap of them, has a backlog.
        undated = [alert for alert in alerts if not _is_event(alert) and not alert.lingering]
        heap = first_check and len(undated) > ALERTS_PER_MESSAGE
        untold: dict[str, Alert] = {}
        for alert in alerts:
            backlog = alert.since is not None and alert.since < start and alert.due is None
            if self._was_told(source, alert) or backlog or (heap and not _is_event(alert)):
                self._mark(source, alert, now)
            elif not alert.lingering and (alert.due is None or alert.due >= now):
                untold[fact_of(alert)] = alert
        return list(untold.values())

    def _was_told(self, source: str, alert: Alert) -> bool:
        entry = self.told.get(source, {}).get(fact_of(alert))
        if entry is None:
            return False
        last_seen, _, gone = entry
        return not (gone and alert.since is not None and alert.since > last_seen)

    def _mark(self, source: str, alert: Alert, now: float) -> None:
        self.told.setdefault(source, {})[fact_of(alert)] = [now, _is_event(alert), False]

    def _let_go(self, source: str, alerts: Sequence[Alert] | None, now: float) -> None:
        holding = {fact_of(alert) for alert in alerts or ()}
        told = self.told.get(source, {})
        for fact, (last_seen, event, _) in list(told.items()):
            if fact in holding:
                continue
            if alerts is None:
                remembered_s = UNCHECKED_REMEMBERED_S
            else:
                told[fact][2] = True
                remembered_s = EVENT_REMEMBERED_S if event else 0
            if abs(now - last_seen) >= remembered_s:
                del told[fact]
        if not told:
            self.told.pop(source, None)


def fact_of(alert: Alert) -> str:
    """A meeting that has been moved is a new fact."""
    identity = f"{alert.key}\n{alert.due}".encode("utf-8", "replace")
    return hashlib.sha256(identity).hexdigest()[:16]


def _is_event(alert: Alert) -> bool:
    return alert.since is not None or alert.due is not None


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
