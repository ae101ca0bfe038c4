"""A turn's requests and tool calls. Whatever breaks here, the request or call goes on."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from ..core.calls import Hold, ToolCall
from ..formats.requests import Request
from ..recall.reminder import AttemptReminder
from ..routing.fold.turn_router import TurnRouter
from ..rules.checking.check import RuleCheck
from ..rules.mid_turn import RuleReminder
from ..services.state import TurnState
from ..text.safe import describe_error

logger = logging.getLogger(__name__)


class Check(Protocol):
    """One is made for each turn, from its TurnState. Parallel calls come on several threads."""

    def before_request(self, request: Request, session_id: str, model: str) -> Request:
        """The request to send. Compression can change `session_id` in the middle of a turn."""

    def after_request(self, usage: Mapping[str, Any] | None) -> None: ...

    def check_call(self, call: ToolCall) -> Hold | None: ...

    def after_call(self, call: ToolCall) -> None: ...


CHECKS: tuple[Callable[[TurnState], Check], ...] = (
    TurnRouter,
    RuleReminder,
    AttemptReminder,
    RuleCheck,
)


def before_request(state: TurnState, request: Request, session_id: str, model: str) -> Request:
    state.verdicts.clear()  # some providers number their calls anew in each answer
    for check in CHECKS:
        request = _ask(state, check, "before_request", request, session_id, model) or request
    return request


def after_request(state: TurnState, usage: Mapping[str, Any] | None) -> None:
    for check in CHECKS:
        _ask(state, check, "after_request", usage)


def check_call(state: TurnState, call: ToolCall) -> Hold | None:
    """The first objection, if any. Asking again about the same call gives the same answer."""
    if call.id in state.verdicts:
        return state.verdicts[call.id]
    objections = (_ask(state, check, "check_call", call) for check in CHECKS)
    verdict: Hold | None = next(filter(None, objections), None)
    if call.id:
        state.verdicts[call.id] = verdict
    return verdict


def after_call(state: TurnState, call: ToolCall) -> None:
    for check in CHECKS:
        _ask(state, check, "after_call", call)


def _ask(state: TurnState, check: Callable[[TurnState], Check], method: str, *given: Any) -> Any:
    try:
        return getattr(state.part(check), method)(*given)
    except Exception as error:
        logger.warning("attune: %s failed, and was skipped: %s", method, describe_error(error))
        return None
