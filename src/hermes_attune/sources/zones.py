"""Each person's time zone."""

from datetime import tzinfo
from zoneinfo import ZoneInfo, available_timezones

from ..settings.fields import suggest
from ..workspace import Workspace

_KEY = "timezone"


def zone_of(workspace: Workspace, person: str = "local") -> tzinfo:
    """The person's own choice, else Hermes' `timezone`, else this machine's."""
    chosen = workspace.store.get(_KEY, "", person=person) if person else ""
    for name in (chosen, workspace.host.timezone()):
        try:
            if name:
                return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            continue
    from dateutil.tz import tzlocal

    return tzlocal()


def set_zone(workspace: Workspace, person: str, written: str) -> str:
    """Save a person's zone and return its proper name. Raises ValueError or StoreError."""
    names = {name.lower(): name for name in available_timezones()}
    name = names.get(written.strip().lower().replace(" ", "_"))
    if name is None:
        raise ValueError(f"no such zone; {suggest(written, ['Europe/London', 'Asia/Shanghai'])}")
    return workspace.store.update(_KEY, lambda _: name, person=person, patient=True)
