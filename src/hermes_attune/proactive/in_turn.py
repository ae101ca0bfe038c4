"""What proactive help adds to a turn: the alerts being answered, and at most one offer."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from ..core.alert import Alert
from ..core.briefing import Contribution, Item, Priority
from ..services.context import TurnContext
from .offers import Cooldowns, Offer, candidates
from .outbox import unanswered
from .replies import WORDS, outcome_of
from .snooze import is_snoozed
from .work import Work, advance

MORNING_HOURS = range(5, 11)


def help_in_turn(context: TurnContext, conditions: Sequence[Alert], work: Work) -> Contribution:
    part = Contribution(items=unanswered(context))
    if not context.speaker.learns:
        return part  # with no record of who was offered what, an offer would nag
    store, speaker, now = context.store, context.speaker, context.turn.now
    session = advance(context)
    cooldowns = Cooldowns.load(store, speaker)
    answering = cooldowns.open_chat == speaker.chat and not session.retried
    if answering:
        cooldowns.settle(outcome_of(context.words), now)
        cooldowns.save(store, speaker)

    def hindrance(offer: Offer) -> str:
        if offer.kind in context.settings.proactive.disabled:
            return "turned off in proactive.disabled"
        if objection := cooldowns.objection(offer, now):
            return objection
        if "stop" in context.signals.pushback:
            return "they asked to stop"
        if session.in_deep_work:
            return "never during deep work"
        if is_snoozed(store, speaker.person, now):
            return "snoozed"
        return "one offer at a time" if part.items else ""

    for offer in candidates(context, conditions, session, work):
        if reason := hindrance(offer):
            part.dropped.setdefault(f"offer:{offer.kind}", reason)
        else:
            part.items.append(_item(offer, cooldowns, context))
    return part


def _item(offer: Offer, cooldowns: Cooldowns, context: TurnContext) -> Item:
    def remember() -> None:
        cooldowns.note(offer, context.speaker.chat, context.turn.now)
        cooldowns.save(context.store, context.speaker)

    return Item(f"offer:{offer.kind}", offer.line, Priority.OFFER, on_sent=remember)


def likely_fetches(context: TurnContext, zone: tzinfo, work: Work) -> list[str]:
    """The topics that the next few messages are likely to ask about, to fetch ahead."""
    morning = datetime.fromtimestamp(context.turn.now, zone).hour in MORNING_HOURS
    likely = {
        "trends": not context.signals.topics.keys().isdisjoint(("trends", "health", "sleep")),
        "review": work.just_pushed or bool(WORDS.search("pushes", context.words.lower())),
        "schedule": morning or "planning" in context.signals.topics,
    }
    return [topic for topic, is_likely in likely.items() if is_likely]
