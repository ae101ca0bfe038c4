"""Which model resolves markers, and one completion by it. The plugin holds no keys."""

import contextlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..core.host import Host
from ..formats.messages import text_of
from ..settings.file import dig, read_config
from ..text.files import UnreadableFile
from . import AUXILIARY_TASK, compat

TRUST_BLOCK = ("plugins", "entries", "attune", "llm")
VARIABLES = {"provider": "SUBPROMPT_LLM_PROVIDER", "model": "SUBPROMPT_LLM_MODEL"}
# Room for a reasoning model to finish. Hermes sends it to few providers.
_MAX_TOKENS = 1_024
_MODEL_REFUSED = (400, 403, 404, 422)


@dataclass(frozen=True)
class Choice:
    way: Literal["task", "trust", "cheap", "main"]
    origin: str
    """Where it was set, or why it is the default."""
    provider: str = ""
    model: str = ""
    refusals: tuple[str, ...] = ()
    """What the trust block lacks to honour it."""

    def __str__(self) -> str:
        names = " / ".join(filter(None, (self.provider, self.model)))
        return f"{names} ({self.origin})" if names else self.origin


def choose(host: Host) -> Choice:
    """The first override that will be honoured, else the provider's cheap model."""
    honoured = (choice for choice in overrides(host) if not choice.refusals)
    return next(honoured, None) or _default()


def overrides(host: Host) -> list[Choice]:
    """Every override that is set, strongest first."""
    config, found = _config(host.home) if host.home else {}, []
    task = dig(config, "auxiliary", AUXILIARY_TASK)
    provider, model = _name(task, "provider"), _name(task, "model")
    if provider or model or _name(task, "base_url"):
        found.append(Choice("task", f"auxiliary.{AUXILIARY_TASK}", provider, model))
    trust = dig(config, *TRUST_BLOCK)
    inherited = {key: host.secret(variable) for key, variable in VARIABLES.items()}
    for origin, block in ((".".join(TRUST_BLOCK), trust), ("SUBPROMPT_LLM_*", inherited)):
        provider, model = _name(block, "provider"), _name(block, "model")
        if provider or model:
            refusals = (*_refusals(trust, "provider", provider), *_refusals(trust, "model", model))
            found.append(Choice("trust", origin, provider, model, refusals))
    return found


def main_provider() -> str:
    provider = str(compat.read_main_provider() or "")
    return canonical(provider) if provider else ""


def canonical(provider: str) -> str:
    """Hermes' own id for a provider, which has aliases such as `claude`."""
    profile = compat.get_provider_profile(provider)
    return str(getattr(profile, "name", provider))


def uses_oauth(provider: str) -> bool:
    registry = compat.provider_registry() or {}
    entry = registry.get(provider) or registry.get(canonical(provider))
    return str(getattr(entry, "auth_type", "")).startswith("oauth")


def _default() -> Choice:
    provider = main_provider()
    if cheap := compat.get_aux_model_for_provider(provider):
        return Choice("cheap", "the provider's cheap model", provider, str(cheap))
    model = str(compat.read_main_model() or "")
    return Choice("main", "the main model, as the provider names no cheap one", provider, model)


def _refusals(trust: object, kind: str, name: str) -> list[str]:
    """Hermes' own rules, from agent/plugin_llm.py, which still has the last word."""
    if not name:
        return []
    block: Mapping[str, Any] = trust if isinstance(trust, Mapping) else {}
    if not block.get(f"allow_{kind}_override"):
        return [f"allow_{kind}_override is not true"]
    allowed = block.get(f"allowed_{kind}s")
    if isinstance(allowed, list) and {"*", name.lower()}.isdisjoint(
        str(each).strip().lower() for each in allowed
    ):
        return [f"allowed_{kind}s lacks {name}"]
    return []


def _name(block: object, key: str) -> str:
    name = str(dig(block, key) or "").strip()
    return "" if name.lower() == "auto" else name


def _config(home: Path) -> Mapping[str, Any]:
    # Hermes' reader is cached and expands ${VARIABLES}; ours serves when Hermes is absent.
    if compat.get_hermes_home() == home and (config := compat.load_config()):
        return dict(config)
    try:
        return read_config(home / "config.yaml")
    except UnreadableFile:
        return {}


def complete(ctx: Any, host: Host, messages: Sequence[Mapping[str, str]], *, timeout: float) -> str:
    """Hermes applies `timeout` to each of its attempts, so the caller needs its own deadline."""
    started, choice = time.monotonic(), choose(host)
    request: dict[str, Any] = {
        "messages": [dict(message) for message in messages],
        "temperature": 0,
        "max_tokens": _MAX_TOKENS,
        "timeout": timeout,
    }
    if choice.way == "trust":
        request |= {"provider": choice.provider or None, "model": choice.model or None}
    else:
        cheap = choice.model if choice.way == "cheap" else None
        with contextlib.suppress(compat.Missing):
            try:
                return _text(compat.call_llm(task=AUXILIARY_TASK, model=cheap, **request))
            except Exception as error:
                # The cheap model may be retired, or outside this account's plan.
                refused = cheap and getattr(error, "status_code", None) in _MODEL_REFUSED
                if not refused or time.monotonic() - started > timeout:
                    raise
            return _text(compat.call_llm(task=AUXILIARY_TASK, model=None, **request))
    return str(ctx.llm.complete(**request, purpose="resolve a marker").text)


def _text(response: Any) -> str:
    return text_of(response.choices[0].message.content)
