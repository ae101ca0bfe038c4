"""Which sources the next few messages are likely to ask about."""

import re
from datetime import datetime, tzinfo

from ..moment import Moment
from .struggle import Work

MORNING_HOURS = range(5, 11)
_SAYS_PUSH = re.compile(r"\b(?:git push|pushed|push (?:it|this|that|to|the|my)|open a pr)\b", re.I)


def likely_fetches(moment: Moment, zone: tzinfo, work: Work) -> dict[str, str]:
    """Source names, each with the topic to fetch ahead."""
    likely = {}
    if "trends" in moment.topics:
        likely["health"] = "trends"
    if work.just_pushed or _SAYS_PUSH.search(moment.words):
        likely["notifications"] = "review"
    morning = datetime.fromtimestamp(moment.turn.now, zone).hour in MORNING_HOURS
    if morning or "planning" in moment.topics:
        likely["calendar"] = "schedule"
    return likely
