"""One completion through Hermes' own model access. The plugin holds no keys."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..formats.messages import text_of
from . import AUXILIARY_TASK, guarded
from .model_choice import choose

# Room for a reasoning model to finish. Hermes sends it to few providers.
_MAX_TOKENS = 1_024
_MODEL_REFUSED = (400, 403, 404, 422)


def complete(ctx: Any, home: Path, messages: Sequence[Mapping[str, str]], *, timeout: float) -> str:
    """Hermes applies `timeout` to each of its attempts, so the caller needs its own deadline."""
    started, choice = time.monotonic(), choose(home)
    request = {
        "messages": [dict(message) for message in messages],
        "temperature": 0,
        "max_tokens": _MAX_TOKENS,
        "timeout": timeout,
    }
    call_llm = guarded.find("agent.auxiliary_client", "call_llm")
    if choice.way == "trust":
        request |= {"provider": choice.provider or None, "model": choice.model or None}
    if choice.way == "trust" or call_llm is None:
        return str(ctx.llm.complete(**request, purpose="resolve a marker").text)
    if choice.way == "cheap":
        try:
            return _text(call_llm(task=AUXILIARY_TASK, model=choice.model, **request))
        except Exception as error:
            # The cheap model may be retired, or outside this account's plan.
            refused = getattr(error, "status_code", None) in _MODEL_REFUSED
            if not refused or time.monotonic() - started > timeout:
                raise
    return _text(call_llm(task=AUXILIARY_TASK, **request))


def _text(response: Any) -> str:
    return text_of(response.choices[0].message.content)
