"""Routing's middleware and hooks. Whatever fails here, the request or call goes on unchanged."""

import logging
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ..briefing import Briefing
from ..routing import wire
from ..routing.manuals import is_held
from ..routing.plan import Plan
from ..routing.records import Origin
from ..routing.toolbox import Toolbox
from ..routing.turn_router import TurnRouter
from ..speaker import identify
from ..text.safe import describe_error
from ..turn import Turn
from .profiles import Profiles
from .recent import Recent
from .turns import platform_of

if TYPE_CHECKING:
    from .adapter import ActiveTurn

logger = logging.getLogger(__name__)


class RoutingHooks:
    def __init__(self, profiles: Profiles, turns: "Recent[ActiveTurn]") -> None:
        self._profiles = profiles
        self._turns = turns
        self._routers: Recent[TurnRouter] = Recent()
        self._plans: Recent[Plan] = Recent(4_096)

    def around_request(
        self, *, request: wire.Request, next_call: Callable[[Any], Any], **call: Any
    ) -> Any:
        router = None
        try:
            router = self._router_for(call)
            session_id, model = str(call.get("session_id") or ""), str(call.get("model") or "")
            request = router.outgoing(request, session_id, model)
        except Exception as error:
            logger.warning("attune: the tool list went unchanged: %s", describe_error(error))
            if router:
                router.give_up()
        return next_call(request)

    def around_tool_call(
        self, *, tool_name: str, args: Any, next_call: Callable[[Any], Any], **call: Any
    ) -> Any:
        # A call with no id comes from a script inside `execute_code`, which cannot read a manual.
        router = self._routers.get(call.get("turn_id")) if call.get("tool_call_id") else None
        answer = router.hold(tool_name) if router else None
        return answer or next_call(args)

    def after_request(
        self, *, turn_id: str = "", usage: Mapping[str, Any] | None = None, **_: Any
    ) -> None:
        if router := self._routers.get(turn_id):
            router.answered(usage)

    def after_tool_call(
        self, *, tool_name: str = "", turn_id: str = "", result: object = None, **call: Any
    ) -> None:
        router = self._routers.get(turn_id)
        if router and call.get("status") not in ("blocked", "cancelled") and not is_held(result):
            router.ran(tool_name)

    def _router_for(self, call: Mapping[str, Any]) -> TurnRouter:
        turn_id = str(call.get("turn_id") or "")
        router = self._routers.get(turn_id) if turn_id else None
        if router is None:
            router = self._start(turn_id, call)
            if turn_id:
                self._routers.put(turn_id, router)
        return router

    def _start(self, turn_id: str, call: Mapping[str, Any]) -> TurnRouter:
        session_id = str(call.get("session_id") or "")
        active = self._turns.get(turn_id)
        workspace = (active.engine if active else self._profiles.engine()).workspace
        # Newer Hermes skips `pre_llm_call` after a timeout. The list must not change then either.
        turn = (
            active.turn if active else Turn("", platform=platform_of(call), session_id=session_id)
        )
        speaker = active.speaker if active else identify(turn, ())
        route = (active.briefing if active else Briefing()).route

        def planner(origin: Origin, toolbox: Toolbox, request: wire.Request) -> Plan:
            from ..routing.planning import settle

            if not (turn_id and origin.session_id):
                return Plan()  # a call could not be traced to its request, and so not be held
            plan = settle(
                workspace,
                turn,
                origin,
                toolbox,
                request,
                judged=bool(route),
                in_memory=lambda session: self._plans.get((workspace.home, session)),
            )
            self._plans.put((workspace.home, origin.session_id), plan)
            return plan

        origin = Origin(session_id, turn_id, speaker)
        return TurnRouter(workspace, origin, turn.platform, route, planner)
