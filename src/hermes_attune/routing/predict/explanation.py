"""A prediction as `explain` prints it."""

from collections.abc import Sequence

from ...core.briefing import Route
from ...core.tool import Tool
from ...formats.transcript import Exchange
from ...formats.wrappers import unwrap
from ...services.profile import Profile
from ..advice import describe
from .classifier import shipped
from .prediction import Prediction, predict
from .tool_choice import index_of


def explain_route(
    text: str, history: Sequence[Exchange], profile: Profile, catalog: Sequence[Tool] | None
) -> Route:
    """With a catalog, its tools alone are ranked, and the confidence is the best one's match."""
    typed = unwrap(text) or ""
    if catalog is None:
        prediction = predict(typed, history, home=profile.host.home)
    else:
        ranked = dict(index_of(catalog).whole_catalog.rank(shipped().read(typed, history)))
        prediction = Prediction((), max(ranked.values(), default=0.0), tuple(ranked))
    return describe(prediction)
