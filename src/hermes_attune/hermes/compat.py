"""Everything that we borrow from Hermes, whose inner names move from one release to the next.

Each function below stands for Hermes' own of that name. Its body is the answer when Hermes
lacks it or it fails. `doctor` checks every one, and its parameters, against the installed Hermes.
"""

import functools
import inspect
import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
Fields = Mapping[str, Any]

logger = logging.getLogger(__name__)


class Missing(Exception):
    """This Hermes lacks something that has no substitute."""


class Borrowed(NamedTuple):
    name: str
    modules: tuple[str, ...]
    """Where it has lived, newest first."""
    feature: str
    """What is lost without it. Empty for a name that only some versions have, or need."""
    ours: Callable[..., Any] | None = None

    def find(self) -> Any:
        """None if it is missing. That is not remembered, as an import can fail only once."""
        for module in self.modules:
            try:
                loaded = sys.modules.get(module)
                # Importing again is slow, but waits for a thread that is still loading it.
                loaded = loaded if hasattr(loaded, self.name) else import_module(module)
                return getattr(loaded, self.name)
            except Exception as error:
                logger.debug("attune: no %s.%s: %s", module, self.name, error)
        return None

    def fault(self) -> str:
        """Why it cannot be used as we use it. Empty if it can."""
        module, path = self.modules[0], f"{self.modules[0]}.{self.name}"
        if module == "model_tools" and module not in sys.modules:  # importing it writes to state.db
            spec = find_spec(module)
            source = Path(spec.origin).read_text("utf-8") if spec and spec.origin else ""
            return "" if f"def {self.name}(" in source else f"has no {path}"
        theirs = self.find()
        if theirs is None:
            return f"has no {path}" if self.feature else ""
        if self.ours:
            parameters = inspect.signature(self.ours).parameters.values()
            named = {each.name: None for each in parameters if each.kind is each.KEYWORD_ONLY}
            try:
                inspect.signature(theirs).bind(*[None] * (len(parameters) - len(named)), **named)
            except TypeError as error:
                return f"has changed {path} ({error})"
        return ""


BORROWED: list[Borrowed] = []


def _borrow(
    feature: str, *modules: str, private: bool = False, raises: bool = False
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """A `private` name starts with `_` in Hermes. With `raises`, its errors reach the caller."""

    def decorate(ours: Callable[P, R]) -> Callable[P, R]:
        BORROWED.append(borrowed := Borrowed("_" * private + ours.__name__, modules, feature, ours))

        @functools.wraps(ours)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            function: Callable[P, R] = borrowed.find() or ours
            try:
                return function(*args, **kwargs)
            except Exception as error:
                if raises:
                    raise
                logger.debug("attune: %s failed: %s", borrowed.name, error)
                return ours(*args, **kwargs)

        return call

    return decorate


def _value(feature: str, module: str, name: str) -> Callable[[], Any]:
    BORROWED.append(borrowed := Borrowed(name, (module,), feature))
    return borrowed.find


_PROFILES = "telling profiles apart"
_SECRETS = "sources that need a password or token"
_COMMAND = "`hermes-attune` with Hermes' model, search and tools"
_DOCTOR = "`doctor`'s check of the plugin"
_MODEL = "the cheap model for markers"
_SEARCH = "{{search: …}}"
_MCP = "MCP sources"
_ALERTS = "alerts in chats"
_NO_CRON = "Hermes' cron cannot be reached; run this as `hermes attune …`"

version = _value(_DOCTOR, "hermes_cli", "__version__")
valid_hooks = _value(_DOCTOR, "hermes_cli.plugins", "VALID_HOOKS")
valid_middleware = _value(_DOCTOR, "hermes_cli.middleware", "VALID_MIDDLEWARE")
context_class = _value(_COMMAND, "hermes_cli.plugins", "PluginContext")
manifest_class = _value(_COMMAND, "hermes_cli.plugins", "PluginManifest")
provider_registry = _value("`selfcheck`'s sign-in advice", "hermes_cli.auth", "PROVIDER_REGISTRY")
server_error_counts = _value(_MCP, "tools.mcp_tool", "_server_error_counts")
load_web_tools = _value(_SEARCH, "tools.web_tools", "web_search_tool")


@_borrow(_PROFILES, "hermes_constants")
def get_hermes_home() -> Path | None:
    return None


@_borrow("keeping to rules in YOLO mode", "tools.approval")
def is_approval_bypass_active() -> bool:
    return False


@_borrow(_PROFILES, "hermes_cli.profiles")
def get_profile_dir(name: str) -> Path | None:
    return None


@_borrow(_PROFILES, "hermes_constants")
def set_hermes_home_override(home: Path) -> object:
    return None


@_borrow("money in `report` and the dashboard", "agent.usage_pricing")
def get_pricing_entry(model: str, provider: str, base_url: str) -> Any:
    return None


@_borrow(_SECRETS, "agent.secret_scope")
def get_secret(name: str) -> str | None:
    return None


@_borrow(_SECRETS, "agent.secret_scope")
def build_profile_secret_scope(home: Path) -> Mapping[str, str]:
    return {}


@_borrow(_COMMAND, "hermes_cli.env_loader")
def load_hermes_dotenv() -> object:
    return None


@_borrow(_DOCTOR, "hermes_cli.plugins")
def discover_plugins() -> None:
    return None


@_borrow(_DOCTOR, "hermes_cli.plugins")
def get_plugin_manager() -> Any:
    return None


@_borrow("telling chats apart, and so private sources in them", "gateway.session_context")
def get_session_env(name: str) -> str:
    return ""


@_borrow("leaving Hermes' background reviews alone", "tools.skill_provenance")
def is_background_review() -> bool:
    return False


@_borrow("the project folder of a chat or an editor", "agent.runtime_cwd")
def resolve_agent_cwd() -> Path | None:
    return None


@_borrow("long notes under a lowered `hooks.output_spill`", "tools.hook_output_spill")
def get_spill_config() -> Fields:
    return {}


@_borrow("silent replies to a message with a marker", "gateway.response_filters")
def is_intentional_silence_response(response: str) -> bool:
    return False


@_borrow(_MODEL, "agent.auxiliary_client", raises=True)
def call_llm(
    *,
    task: str,
    model: str | None,
    messages: list[Any],
    temperature: float,
    max_tokens: int,
    timeout: float,
) -> Any:
    raise Missing


@_borrow(_MODEL, "agent.auxiliary_client", private=True)
def read_main_provider() -> str:
    return ""


@_borrow(_MODEL, "agent.auxiliary_client", private=True)
def read_main_model() -> str:
    return ""


@_borrow(_MODEL, "agent.auxiliary_client", private=True)
def get_aux_model_for_provider(provider: str) -> str:
    return ""


@_borrow(_MODEL, "providers")
def get_provider_profile(name: str) -> Any:
    return None


@_borrow(_SEARCH, "hermes_cli.config")
def load_config() -> Fields:
    return {}


@_borrow(_SEARCH, "hermes_cli.tools_config", private=True)
def get_platform_tools(config: Fields, platform: str) -> set[str]:
    return set()


@_borrow(_SEARCH, "toolsets")
def resolve_toolset(name: str) -> list[str]:
    return []


@_borrow("`route` and `report` before the first turn", "model_tools")
def get_tool_definitions(*, enabled_toolsets: list[str], quiet_mode: bool) -> list[Any]:
    return []


@_borrow(_MCP, "hermes_cli.mcp_startup")
def join_mcp_discovery(timeout: float) -> object:
    return None


@_borrow(_MCP, "tools.mcp_tool_config", "tools.mcp_tool", private=True)
def load_mcp_config() -> Mapping[str, Fields]:
    return {}


@_borrow(_MCP, "tools.mcp_tool_schema", "tools.mcp_tool")
def mcp_prefixed_tool_name(server: str, tool: str) -> str:
    return "mcp__"


@_borrow(_MCP, "tools.mcp_tool_discovery", "tools.mcp_tool")
def register_mcp_servers(servers: Mapping[str, Fields]) -> object:
    return None


@_borrow(_MCP, "tools.mcp_tool", private=True)
def reset_server_error(server: str) -> None:
    return None


@_borrow(_MCP, "tools.mcp_oauth")
def suppress_interactive_oauth() -> AbstractContextManager[object]:
    return nullcontext()


@_borrow("", "pm")
def uv_launcher(name: str) -> Path | None:
    return None


@_borrow(_ALERTS, "cron.jobs")
def list_jobs(*, include_disabled: bool) -> list[Fields]:
    return []


@_borrow(_ALERTS, "cron.jobs", raises=True)
def create_job(
    prompt: None, schedule: str, *, name: str, deliver: str, script: str, no_agent: bool
) -> object:
    raise Missing(_NO_CRON)


@_borrow(_ALERTS, "cron.jobs", raises=True)
def update_job(job_id: str, updates: Fields) -> object:
    raise Missing(_NO_CRON)


@_borrow(_ALERTS, "cron.jobs", raises=True)
def resume_job(job_id: str) -> object:
    raise Missing(_NO_CRON)


@_borrow(_ALERTS, "cron.jobs", raises=True)
def remove_job(job_id: str) -> object:
    raise Missing(_NO_CRON)


@_borrow(_ALERTS, "cron.jobs")
def get_ticker_heartbeat_age() -> float | None:
    return None


@_borrow(_ALERTS, "gateway.status")
def get_running_pid() -> int | None:
    return None


@_borrow(_ALERTS, "cron.scheduler_delivery", "cron.scheduler", private=True)
def resolve_delivery_targets(job: Fields) -> list[Fields] | None:
    return None


@_borrow(_ALERTS, "cron.scheduler_delivery", "cron.scheduler", private=True)
def is_known_delivery_platform(name: str) -> bool:
    return True


current_turn: ContextVar[tuple[str, str]] = ContextVar("attune_turn", default=("", "cli"))
"""The id and platform of the turn being prepared, for the threads that it starts."""


def agent_of(turn_id: str) -> Any:
    """The agent behind a turn, or None.

    Hooks are told neither whether the reply is streamed nor which tools the agent has, so it is
    read from the stack: of any thread, as newer Hermes runs hooks on workers.
    """
    stacks = sys._current_frames().values() if turn_id else ()
    turns = (turn for frame in stacks for turn in _turns_below(frame))
    return next((agent for found_id, agent in turns if found_id == turn_id), None)


def turn_on_this_thread() -> str:
    return next((turn_id for turn_id, _ in _turns_below(sys._getframe())), "")


def _turns_below(frame: FrameType | None) -> Iterator[tuple[str, Any]]:
    while frame is not None:
        code = frame.f_code
        in_hermes = str(frame.f_globals.get("__name__")).startswith("agent.")
        if in_hermes and {"agent", "turn_id"} <= {*code.co_varnames, *code.co_cellvars}:
            variables = frame.f_locals
            if isinstance(variables.get("turn_id"), str) and "agent" in variables:
                yield variables["turn_id"], variables["agent"]
        frame = frame.f_back
