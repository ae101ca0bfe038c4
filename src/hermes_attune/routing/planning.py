"""Finding a conversation's plan: its own, an inherited one, or a new one."""

from collections.abc import Callable
from dataclasses import replace

from ..speaker import AUTOMATED_PLATFORMS
from ..store.records import DAY_S
from ..text.wrappers import unwrap
from ..turn import Turn
from ..workspace import Workspace
from . import plan as plans
from . import wire
from .plan import Plan
from .records import Origin
from .toolbox import Toolbox


def settle(
    workspace: Workspace,
    turn: Turn,
    origin: Origin,
    toolbox: Toolbox,
    request: wire.Request,
    *,
    judged: bool,
    in_memory: Callable[[str], Plan | None],
) -> Plan:
    """`judged` says that a person wrote the turn and has not muted us.

    `in_memory` gives the plans that this process has used, so that the list survives a store that
    fails or is erased in mid-conversation.
    """
    store = workspace.store

    def is_current(plan: Plan) -> bool:
        """Otherwise it is saved again, which also puts off its expiry."""
        return plan.toolbox == toolbox.digest and 0 <= store.clock() - plan.saved_at < DAY_S

    def known(session_id: str) -> Plan | None:
        return in_memory(session_id) or plans.load(store, session_id)

    remembered = in_memory(origin.session_id)
    if remembered and is_current(remembered):
        return remembered
    stored = plans.load(store, origin.session_id)
    if remembered and not stored:
        return remembered  # not saved again: the person may have asked to be forgotten
    if turn.platform == "review":
        return stored or Plan()
    plan = stored or (
        # Compression can give a conversation a new id in the middle of a turn.
        (known(turn.session_id) if turn.session_id != origin.session_id else None)
        or _inherited(workspace, origin.session_id, request, known)
        or _new(workspace, turn, toolbox, judged)
    )
    if stored and is_current(stored):
        return stored
    plan = replace(plan, toolbox=toolbox.digest)
    retention_days = workspace.settings().retention_days
    return plans.save(store, origin.session_id, plan, origin.speaker, retention_days)


def _inherited(
    workspace: Workspace,
    session_id: str,
    request: wire.Request,
    known: Callable[[str], Plan | None],
) -> Plan | None:
    """None if the conversation starts here."""
    if not any(map(_is_from_model, wire.messages_of(request))):
        return None
    from .lineage import lineage_of

    lineage = lineage_of(workspace.home, session_id)
    if lineage.new:
        return None  # the answers are examples, or a history that the client brought along
    # With no plan in its past, it began with the full list, and keeps that.
    return next(filter(None, map(known, lineage.ancestors)), Plan())


def _is_from_model(message: object) -> bool:
    return isinstance(message, dict) and (
        message.get("role") == "assistant" or message.get("type") == "function_call"
    )


def _new(workspace: Workspace, turn: Turn, toolbox: Toolbox, judged: bool) -> Plan:
    from .habits import often_used
    from .prediction import predict

    settings = workspace.settings().routing
    if turn.platform in AUTOMATED_PLATFORMS:
        return Plan(True, settings.pinned) if settings.fold_automated else Plan()
    prediction = None
    if judged:
        # Again, because only now is this conversation's own tool list known.
        typed = unwrap(turn.text, shared=turn.shared) or ""
        prediction = predict(typed, (), home=workspace.host.home, tools=toolbox.tools)
    plan = plans.choose(prediction, toolbox, settings)
    return plan.keeping(often_used(workspace.store, toolbox)) if plan.folding else plan
