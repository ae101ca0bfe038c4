"""One check of the sources outside any turn. It makes no model call."""

from datetime import tzinfo

from ..core.speaker import LOCAL
from ..proactive import desktop
from ..proactive.alerts import Audience, Delivery, claim_due, compose
from ..services.profile import Profile
from ..services.zones import zone_of
from ..sources.gathering import Sources

TICK_ERROR = "tick_error"
"""The kind of the events that record what went wrong in a tick."""


def local_audience(profile: Profile) -> Audience:
    owners = [owner for owner in profile.settings().owners if owner != LOCAL]
    return Audience(LOCAL, LOCAL, also=owners[0] if len(owners) == 1 else "")


def tick(
    profile: Profile,
    sources: Sources,
    audience: Audience,
    now: float,
    delivery: Delivery | None = None,
) -> str:
    """The message that is due now, or "". Raises StoreError."""
    settings = profile.settings()
    if not settings.proactive.enabled:
        return ""
    findings = sources.check_alerts(audience.person, now)
    due = claim_due(profile, findings, audience, now, _zone(profile, audience), delivery)
    profile.store.prune(now, settings.retention_days)
    if not due:
        return ""
    options = settings.context_sources.by_name()
    ties = {options[source].owner for source, _ in due if source in options} - {""}
    readers = [person for person in audience.people if ties <= {person}]
    message = compose(profile, [alert for _, alert in due], readers, now)
    if settings.proactive.desktop and not (delivery and delivery.last_one_failed):
        try:
            desktop.notify(message)
        except desktop.NoDesktop as error:
            profile.store.add_event(TICK_ERROR, f"desktop notification: {error}", at=now)
    return message


def _zone(profile: Profile, audience: Audience) -> tzinfo:
    """The reader's own choice, under either of their ids, else the profile's."""
    default = zone_of(profile, "")
    zones = (zone_of(profile, person) for person in audience.people)
    return next((zone for zone in zones if zone != default), default)
