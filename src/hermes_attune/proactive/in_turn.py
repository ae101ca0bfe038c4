"""What proactive help adds to a turn: the alerts being answered, and at most one offer."""

from collections.abc import Sequence

from ..alert import Alert
from ..briefing import Contribution, Item, Priority
from ..moment import Moment
from .etiquette import OfferRecord
from .offers import Offer, candidates
from .outbox import unanswered
from .replies import outcome_of
from .snooze import is_snoozed
from .stretch import advance
from .struggle import Work


def help_in_turn(moment: Moment, conditions: Sequence[Alert], work: Work) -> Contribution:
    part = Contribution(items=unanswered(moment))
    if not moment.speaker.learns:
        return part  # with no record of who was offered what, an offer would nag
    store, speaker, now = moment.store, moment.speaker, moment.turn.now
    stretch = advance(moment)
    record = OfferRecord.load(store, speaker)
    answering = record.open_chat == speaker.chat and not stretch.retried
    if answering:
        record.settle(outcome_of(moment.words), now)
        record.save(store, speaker)

    def hindrance(offer: Offer) -> str:
        if offer.kind in moment.settings.proactive.disabled:
            return "turned off in proactive.disabled"
        if objection := record.objection(offer, now):
            return objection
        if stretch.in_deep_work:
            return "never during deep work"
        if is_snoozed(store, speaker.person, now):
            return "snoozed"
        return "one offer at a time" if part.items else ""

    for offer in candidates(moment, conditions, stretch, work):
        if reason := hindrance(offer):
            part.dropped.setdefault(f"offer:{offer.kind}", reason)
        else:
            part.items.append(_item(offer, record, moment))
    return part


def _item(offer: Offer, record: OfferRecord, moment: Moment) -> Item:
    def remember() -> None:
        record.note(offer, moment.speaker.chat, moment.turn.now)
        record.save(moment.store, moment.speaker)

    return Item(f"offer:{offer.kind}", offer.line, Priority.OFFER, on_sent=remember)
