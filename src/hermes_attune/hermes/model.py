"""One completion through Hermes' own model access. The plugin holds no keys."""

import contextlib
import time
from collections.abc import Mapping, Sequence
from typing import Any

from ..core.host import Host
from ..formats.messages import text_of
from . import AUXILIARY_TASK, compat
from .model_choice import choose

# Room for a reasoning model to finish. Hermes sends it to few providers.
_MAX_TOKENS = 1_024
_MODEL_REFUSED = (400, 403, 404, 422)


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
