"""Finding a conversation's plan: its own, an inherited one, or a new one."""

from collections.abc import Callable
from dataclasses import replace

from ...core.speaker import REVIEW
from ...formats import requests
from ...formats.state_db import lineage_of
from ...formats.wrappers import unwrap
from ...services.profile import Profile
from ...services.state import SessionState, TurnState
from ...store.keys import DAY_S
from ..cost.records import Origin
from . import plan as plans
from .plan import Plan
from .toolbox import Toolbox


class _Used:
    """The plan that this process has used for a conversation.

    With it the list survives a store that fails in mid-conversation.
    """

    def __init__(self, _: SessionState) -> None:
        self.plan: Plan | None = None


def settle(state: TurnState, origin: Origin, toolbox: Toolbox, request: requests.Request) -> Plan:
    if not (origin.turn_id and origin.session_id):
        return Plan()  # a call could not be traced to its request, and so not be held
    plan = _settled(state, origin, toolbox, request)
    state.sessions.of(origin.session_id).part(_Used).plan = plan
    return plan


def _settled(state: TurnState, origin: Origin, toolbox: Toolbox, request: requests.Request) -> Plan:
    profile, store, turn = state.profile, state.profile.store, state.turn

    def in_memory(session_id: str) -> Plan | None:
        return state.sessions.of(session_id).part(_Used).plan

    def is_current(plan: Plan) -> bool:
        """Otherwise it is saved again, which also puts off its expiry."""
        return plan.toolbox == toolbox.digest and 0 <= store.clock() - plan.saved_at < DAY_S

    def known(session_id: str) -> Plan | None:
        return in_memory(session_id) or plans.load(store, session_id)

    remembered = in_memory(origin.session_id)
    if remembered and is_current(remembered):
        return remembered
    stored = plans.load(store, origin.session_id)
    stored = stored or remembered
    if state.speaker.kind == REVIEW:
        return stored or Plan()
    plan = stored or (
        # Compression can give a conversation a new id in the middle of a turn.
        (known(turn.session_id) if turn.session_id != origin.session_id else None)
        or _inherited(profile, origin.session_id, request, known)
        or _new(state, toolbox)
    )
    if stored and is_current(stored):
        return stored
    plan = replace(plan, toolbox=toolbox.digest)
    retention_days = state.settings.retention_days
    return plans.save(store, origin.session_id, plan, retention_days)


def _inherited(
    profile: Profile,
    session_id: str,
    request: requests.Request,
    known: Callable[[str], Plan | None],
) -> Plan | None:
    """None if the conversation starts here."""
    if not requests.has_answer(request):
        return None
    lineage = lineage_of(profile.home, session_id)
    if lineage.new:
        return None  # the answers are examples, or a history that the client brought along
    # With no plan in its past, it began with the full list, and keeps that.
    return next(filter(None, map(known, lineage.ancestors)), Plan())


def _new(state: TurnState, toolbox: Toolbox) -> Plan:
    from ..cost.frequent_tools import often_used
    from ..predict.prediction import predict

    profile, turn, settings = state.profile, state.turn, state.settings.routing
    if state.speaker.automated:
        return Plan(True, settings.pinned) if settings.fold_automated else Plan()
    prediction = None
    if state.briefing.route:  # a person wrote the turn, and has not muted us
        # Again, because only now is this conversation's own tool list known.
        typed = unwrap(turn.text, shared=turn.shared) or ""
        prediction = predict(typed, (), home=profile.host.home, tools=toolbox.tools)
    plan = plans.choose(prediction, toolbox, settings)
    return plan.keeping(often_used(profile.store, toolbox)) if plan.folding else plan
