"""The steps of a turn, in order. Each feature is imported only once it has work to do."""

from collections.abc import Callable
from typing import NamedTuple

from ..core.briefing import Contribution
from ..core.speaker import PERSON
from ..services.context import TurnContext
from ..signals.steering import steer
from ..sources.gathering import Sources

Pending = Callable[[], Contribution]
"""Work that has been started, and is collected after the last step."""


class Step(NamedTuple):
    name: str
    run: Callable[[TurnContext, Sources], Contribution | Pending | None]
    kinds: frozenset[str] = frozenset({PERSON})
    """Of the speakers whose turns it serves."""


def _markers(context: TurnContext, _: Sources) -> Pending | None:
    if "{{" not in context.typed and "｛" not in context.typed:
        return None
    from ..markers.resolution import start

    return start(context)


def _signals(context: TurnContext, _: Sources) -> Contribution:
    return steer(context)


def _sources(context: TurnContext, sources: Sources) -> Contribution:
    return sources.gather(context)


def _offers(context: TurnContext, sources: Sources) -> Contribution | None:
    if not context.settings.proactive.enabled:
        return None
    from ..proactive.anticipation import likely_fetches
    from ..proactive.in_turn import help_in_turn
    from ..proactive.repeated_errors import read_work

    work = read_work(context.transcript, context.typed)
    if context.live:
        sources.warm(context, likely_fetches(context, sources.zone(context.speaker), work))
    return help_in_turn(context, sources.conditions(context), work)


def _routing(context: TurnContext, _: Sources) -> Contribution | None:
    if context.settings.routing.mode == "off":
        return None
    from ..routing.advice import advise

    return advise(context)


STEPS = (
    Step("markers", _markers),  # first, as it waits on a model
    Step("signals", _signals),
    Step("sources", _sources),
    Step("proactive", _offers),
    Step("routing", _routing),
)
