"""One check of the sources outside any turn. It makes no model call."""

from datetime import tzinfo

from .proactive import desktop
from .proactive.alerts import Audience, Delivery, claim_due, compose
from .sources.gathering import Sources
from .sources.zones import zone_of
from .speaker import LOCAL
from .workspace import Workspace

TICK_ERROR = "tick_error"
"""The kind of the events that record what went wrong in a tick."""


def local_audience(workspace: Workspace) -> Audience:
    owners = [owner for owner in workspace.settings().owners if owner != LOCAL]
    return Audience(LOCAL, LOCAL, also=owners[0] if len(owners) == 1 else "")


def tick(
    workspace: Workspace,
    sources: Sources,
    audience: Audience,
    now: float,
    delivery: Delivery | None = None,
) -> str:
    """The message that is due now, or "". Raises StoreError."""
    settings = workspace.settings()
    if not settings.proactive.enabled:
        return ""
    findings = sources.check_alerts(audience.person, now)
    due = claim_due(workspace, findings, audience, now, _zone(workspace, audience), delivery)
    workspace.store.prune(now, settings.retention_days)
    if not due:
        return ""
    options = settings.context_sources.by_name()
    ties = {options[source].owner for source, _ in due if source in options} - {""}
    readers = [person for person in audience.people if ties <= {person}]
    message = compose(workspace, [alert for _, alert in due], readers, now)
    if settings.proactive.desktop and not (delivery and delivery.last_one_failed):
        try:
            desktop.notify(message)
        except desktop.NoDesktop as error:
            workspace.store.add_event(TICK_ERROR, f"desktop notification: {error}", at=now)
    return message


def _zone(workspace: Workspace, audience: Audience) -> tzinfo:
    """The reader's own choice, under either of their ids, else the profile's."""
    default = zone_of(workspace, "")
    zones = (zone_of(workspace, person) for person in audience.people)
    return next((zone for zone in zones if zone != default), default)
