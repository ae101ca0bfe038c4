"""What Hermes loads. It only wires; the rest is imported when the first callback runs.

pre_llm_call          prepares the turn and returns the note
llm_execution         delivers a note that Hermes dropped; then folds the tool list
pre_tool_call         refuses a call, or has Hermes ask the person about it
tool_execution        answers a folded tool's call with its manual
post_api_request      records the provider's token counts
post_tool_call        records the tools really called
transform_llm_output  removes an echoed note, and adds receipts
on_session_end        lets go of the turn
subagent_start        hands the turn's rules to a subagent
pre_gateway_dispatch  notes who sent a slash command
"""

import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import partial, wraps
from operator import attrgetter
from typing import Any

from .. import cli
from ..hermes import AUXILIARY_TASK, ISOLATED

HOOKS = {
    "pre_llm_call": "before_turn",
    "transform_llm_output": "finish_reply",
    "on_session_end": "after_turn",
    "post_api_request": "after_request",
    "pre_tool_call": "before_tool_call",
    "post_tool_call": "after_tool_call",
    "subagent_start": "start_subagent",
    "pre_gateway_dispatch": "slash.note_sender",
}
MIDDLEWARE = {"llm_execution": "around_request", "tool_execution": "around_tool_call"}

logger = logging.getLogger(__name__)


def register(ctx: Any) -> None:
    lazy = _LazyHooks(ctx)
    for hook, method in HOOKS.items():
        _offer(ctx, "register_hook", hook, lazy.hook(method))
    if _is_isolated():  # middleware could not call the next in line from there
        logger.warning("attune: %s", ISOLATED)
    else:
        for kind, method in MIDDLEWARE.items():
            _offer(ctx, "register_middleware", kind, lazy.callback(method))
    _offer(
        ctx,
        "register_command",
        "attune",
        lazy.slash,
        description="Set up, inspect or mute what attune adds to your messages",
        args_hint="[help|why|mute|timezone|calendar|brief|alerts|…]",
    )
    _offer(
        ctx,
        "register_cli_command",
        "attune",
        help=cli.SUMMARY,
        setup_fn=cli.add_passthrough,
        handler_fn=partial(_run_command, ctx),
    )
    # This only lists the task in Hermes' model picker. Hermes imports its main module to do it,
    # which reads the command line again and may switch profiles.
    if "hermes_cli.main" in sys.modules:
        _offer(
            ctx,
            "register_auxiliary_task",
            AUXILIARY_TASK,
            display_name="Attune markers",
            description="Resolves {{rough descriptions}} into exact terms",
        )


def _offer(ctx: Any, registrar: str, name: str, *args: Any, **options: Any) -> None:
    """A Hermes that lacks one extension point still gets the others; `doctor` names the gap."""
    try:
        getattr(ctx, registrar)(name, *args, **options)
    except Exception as error:
        logger.warning("attune: %s(%r) failed: %s", registrar, name, error)


def _is_isolated() -> bool:
    return os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1"


def _run_command(ctx: Any, args: Any) -> None:
    """Apart from the hooks, so that `doctor` and `why` run when those cannot be loaded."""
    from ..hermes.profiles import active_home, profile_at

    open_profile = partial(profile_at, active_home(), lambda: ctx)
    # Hermes ignores what a handler returns.
    raise SystemExit(cli.run(args.attune_arguments, "hermes attune", open_profile))


class _LazyHooks:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._hooks: object = None
        self._lock = threading.Lock()

    def callback(self, method: str) -> Callable[..., Any]:
        find = attrgetter(method)

        def call(*args: Any, **kwargs: Any) -> Any:
            return find(self._hooks or self._load())(*args, **kwargs)

        call.__name__ = f"attune.{method}"
        return call

    def hook(self, method: str) -> Callable[..., Any]:
        callback = self.callback(method)

        @wraps(callback)
        def call(**hook: Any) -> Any:
            if method == "slash.note_sender" and _is_isolated():
                hook = {}  # a command would not run in this context, and must not find its sender
            try:
                return callback(**hook)
            except Exception as error:  # or newer Hermes would block the tool
                logger.warning("attune: %s failed", method, exc_info=True)
                if method == "before_turn":
                    from ..hermes import failures

                    failures.record(error)
                return None

        return call

    def slash(self, arguments: str = "") -> str:
        try:
            answer: str = self.callback("slash.handle")(arguments)
        except Exception as error:
            from ..hermes import failures

            logger.warning("attune: /attune failed", exc_info=True)
            answer = failures.describe(error)
        return f"{answer}\n\n{ISOLATED}." if _is_isolated() else answer

    def _load(self) -> object:
        with self._lock:
            if self._hooks is None:
                from .hooks import Hooks

                self._hooks = Hooks(self._ctx)
            return self._hooks
