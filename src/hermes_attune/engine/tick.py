"""One check of the sources outside any turn. It makes no model call."""

from datetime import datetime, tzinfo

from ..core.speaker import LOCAL, ids_of
from ..proactive import desktop
from ..proactive.alerts import Audience, Delivery, claim_due, compose, in_language, wants_quiet
from ..proactive.languages import messages_for
from ..services.profile import Profile
from ..services.zones import zone_of
from ..sources.gathering import Sources
from .brief import claim_brief, write_brief

TICK_ERROR = "tick_error"
"""The kind of the events that record what went wrong in a tick."""


def local_audience(profile: Profile) -> Audience:
    return Audience(LOCAL, *ids_of(LOCAL, profile.settings().owners))


def tick(
    profile: Profile,
    sources: Sources,
    audience: Audience,
    now: float,
    delivery: Delivery | None = None,
) -> str:
    """The message that is due now, or "". Raises StoreError."""
    settings, parts = profile.settings(), []
    if not (settings.proactive.enabled or settings.proactive.brief):
        return ""
    zone = zone_of(profile, audience.person)
    local = datetime.fromtimestamp(now, zone)
    failed = bool(delivery and delivery.last_one_failed)
    # The person chose its hour, so quiet hours and the daily cap do not hold the brief.
    wanted = audience.person and not wants_quiet(profile, audience, now)
    if (hour := settings.proactive.brief) and wanted and claim_brief(profile, hour, local, failed):
        parts.append(write_brief(profile, sources, audience.person, local))
    if settings.proactive.enabled:
        parts.append(_alerts(profile, sources, audience, now, zone, delivery))
    profile.store.prune(now, settings.retention_days)
    message = "\n\n".join(filter(None, parts))
    if message and settings.proactive.desktop and not failed:
        try:
            desktop.notify(message)
        except desktop.NoDesktop as error:
            profile.store.add_event(TICK_ERROR, f"desktop notification: {error}", at=now)
    return message


def _alerts(
    profile: Profile,
    sources: Sources,
    audience: Audience,
    now: float,
    zone: tzinfo,
    delivery: Delivery | None,
) -> str:
    findings = sources.check_alerts(audience.person, now)
    if not (due := claim_due(profile, findings, audience, now, zone, delivery)):
        return ""
    options = profile.settings().context_sources.by_name()
    ties = {options[source].owner for source, _ in due if source in options} - {""}
    readers = [person for person in audience.people if ties <= {person}]
    say = messages_for(profile, audience.person)
    return compose(profile, [in_language(alert, say) for _, alert in due], readers, now)
