"""A prediction as `explain` prints it."""

from collections.abc import Sequence
from typing import Any

from ..text.history import Message
from ..text.wrappers import unwrap
from ..workspace import Workspace
from .advice import describe
from .classifier import shipped
from .prediction import Prediction, predict
from .tool import Tool
from .tool_choice import offer_of


def explain_route(
    text: str, history: Sequence[Message], workspace: Workspace, catalog: Sequence[Tool] | None
) -> dict[str, Any]:
    """With a catalog, its tools alone are ranked, and the confidence is the best one's match."""
    typed = unwrap(text) or ""
    if catalog is None:
        prediction = predict(typed, history, home=workspace.host.home)
    else:
        ranked = dict(offer_of(catalog).whole_catalog.rank(shipped().read(typed, history)))
        prediction = Prediction((), max(ranked.values(), default=0.0), tuple(ranked))
    return describe(prediction)
