"""The steps of a turn, in order. Each feature is imported only once it has work to do."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from ..core.briefing import Contribution
from ..core.speaker import PERSON, SUBAGENT
from ..recall.reminder import AttemptReminder
from ..routing.fold.turn_router import TurnRouter
from ..services.context import TurnContext
from ..settings.sources import STEP_SOURCES
from ..signals.pushback import outcome_of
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
    # After a reading, which is called a guess, `/attune wrong` may have left a correction.
    text = context.turn.text
    if "{{" not in text and "｛" not in text and not context.transcript.notes.have("guess"):
        return None
    from ..markers.resolution import start

    return start(context)


def _repository_changes(context: TurnContext, sources: Sources) -> Pending | None:
    if not sources.lets_run("activity", context):
        return None
    from ..sources.activity import changes_since_reply

    return changes_since_reply(context)


def _signals(context: TurnContext, _: Sources) -> Contribution:
    return steer(context)


def _rules(context: TurnContext, _: Sources) -> Contribution | None:
    if not context.settings.rules.enabled:
        return None
    from ..rules.step import apply_rules

    return apply_rules(context)


def _source_step(name: str, kinds: frozenset[str] = frozenset({PERSON})) -> Step:
    def run(context: TurnContext, sources: Sources) -> Contribution | Pending | None:
        if not sources.lets_run(name, context):
            return None
        module = import_module(f"..{STEP_SOURCES[name]}", __package__)
        result: Contribution | Pending | None = module.contribute(context)
        return result

    return Step(f"source {name}", run, kinds)


def _recall(context: TurnContext, sources: Sources) -> Contribution | None:
    if not sources.lets_run("recall", context):
        return None
    from ..recall.step import contribute

    return contribute(context, outcome_of)


def _attempts(context: TurnContext, _: Sources) -> Contribution | None:
    return context.state.part(AttemptReminder).start(context, outcome_of)


def _sources(context: TurnContext, sources: Sources) -> Contribution:
    return sources.gather(context)


def _offers(context: TurnContext, sources: Sources) -> Contribution | None:
    if not context.settings.proactive.enabled:
        return None
    from ..proactive.in_turn import help_in_turn, likely_fetches
    from ..proactive.work import read_work

    work = read_work(context.transcript, context.typed)
    if context.live:
        sources.warm(context, likely_fetches(context, sources.zone(context.speaker), work))
    return help_in_turn(context, sources.conditions(context), work)


def _commands(context: TurnContext, _: Sources) -> Contribution | None:
    from ..proactive.command_hints import point_to_command

    return point_to_command(context)


def _routing(context: TurnContext, _: Sources) -> Contribution | None:
    mode = context.settings.routing.mode
    if mode == "observe" and not context.wants_route:
        # It adds nothing to the note, and a turn that calls no tool never needs the prediction.
        context.state.part(TurnRouter).predict = lambda: _advise(context).route or {}
        return None
    return None if mode == "off" else _advise(context)


def _advise(context: TurnContext) -> Contribution:
    from ..routing.advice import advise

    return advise(context)


STEPS = (
    Step("markers", _markers),  # first, as it waits on a model
    Step("signals", _signals),
    Step("rules", _rules, frozenset({PERSON, SUBAGENT})),
    _source_step("time", frozenset({PERSON, SUBAGENT, "cron"})),
    Step("repository changes", _repository_changes),
    Step("sources", _sources),
    _source_step("skills"),
    Step("failed attempts", _attempts),
    Step("source recall", _recall),
    Step("proactive", _offers),
    Step("commands", _commands),
    Step("routing", _routing),
)
