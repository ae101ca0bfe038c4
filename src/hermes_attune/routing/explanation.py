"""A prediction as `explain` and `route` print it."""

from collections.abc import Sequence
from typing import Any

from ..text.history import Message
from ..text.wrappers import unwrap
from ..workspace import Workspace
from .prediction import predict
from .tool import Tool


def explain_route(
    text: str, history: Sequence[Message], workspace: Workspace, catalog: Sequence[Tool] | None
) -> dict[str, Any]:
    typed = unwrap(text) or ""
    prediction = predict(typed, history, home=workspace.host.home)
    return {
        "category": next(iter(prediction.toolsets), None),
        "confidence": round(prediction.confidence, 3),
        "toolsets": list(prediction.toolsets),
        "tools": list(prediction.tools),
    }
