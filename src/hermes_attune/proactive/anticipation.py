"""What the next few messages are likely to ask about."""

import re
from datetime import datetime, tzinfo

from ..services.context import TurnContext
from .repeated_errors import Work

MORNING_HOURS = range(5, 11)
_SAYS_PUSH = re.compile(r"\b(?:git push|pushed|push (?:it|this|that|to|the|my)|open a pr)\b", re.I)


def likely_fetches(context: TurnContext, zone: tzinfo, work: Work) -> list[str]:
    """The topics to fetch ahead."""
    morning = datetime.fromtimestamp(context.turn.now, zone).hour in MORNING_HOURS
    likely = {
        "trends": not context.signals.topics.keys().isdisjoint(("trends", "health", "sleep")),
        "review": work.just_pushed or bool(_SAYS_PUSH.search(context.words)),
        "schedule": morning or "planning" in context.signals.topics,
    }
    return [topic for topic, is_likely in likely.items() if is_likely]
