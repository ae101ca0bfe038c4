"""The two packages that files, feeds and CalDAV need, and that Hermes does not bring."""

import importlib.util

from ...core.errors import SourceError

# Without < and >, which are folded in any error that is shown.
REQUIREMENTS = {
    "icalendar": "icalendar~=7.0",
    "recurring_ical_events": "recurring-ical-events~=3.0",
}
ADVICE = (
    "reading calendars needs two more packages; `hermes attune setup calendar` installs them, "
    f"or run this in Hermes' environment: pip install {' '.join(REQUIREMENTS.values())}"
)


class MissingExtra(SourceError):
    def __init__(self) -> None:
        super().__init__(ADVICE)


def is_installed() -> bool:
    return all(map(importlib.util.find_spec, REQUIREMENTS))
