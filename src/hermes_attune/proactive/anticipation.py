"""What the next few messages are likely to ask about."""

from datetime import datetime, tzinfo

from ..services.context import TurnContext
from .repeated_errors import Work
from .replies import WORDS

MORNING_HOURS = range(5, 11)


def likely_fetches(context: TurnContext, zone: tzinfo, work: Work) -> list[str]:
    """The topics to fetch ahead."""
    morning = datetime.fromtimestamp(context.turn.now, zone).hour in MORNING_HOURS
    likely = {
        "trends": not context.signals.topics.keys().isdisjoint(("trends", "health", "sleep")),
        "review": work.just_pushed or bool(WORDS.search("pushes", context.words.lower())),
        "schedule": morning or "planning" in context.signals.topics,
    }
    return [topic for topic, is_likely in likely.items() if is_likely]
