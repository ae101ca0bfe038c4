"""What one conversation folds. It is chosen once, because a changed list forfeits the cache."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from ...formats.toolsets import toolset_of
from ...settings.routing import RoutingSettings
from ...store import Store, keys
from ...store.keys import DAY_S
from .folding import Fold
from .toolbox import Toolbox, group_of, has_core, is_core

if TYPE_CHECKING:
    from ..predict.prediction import Prediction

LIKELY = 0.25
"""A second or third toolset under this probability is not worth its text."""


@dataclass(frozen=True)
class Plan:
    folding: bool = False
    whole: tuple[str, ...] = ()
    """Tools and toolsets that keep their full schema, beside the core."""
    toolbox: str = ""
    """The digest of the conversation's tool list."""
    saved_at: float = 0.0

    def keeping(self, names: Iterable[str]) -> "Plan":
        return replace(self, whole=tuple(dict.fromkeys([*self.whole, *names])))

    def folds(self, toolbox: Toolbox) -> dict[str, Fold]:
        if not self.folding:
            return {}
        return toolbox.folds_except(self.whole)


def choose(prediction: "Prediction | None", toolbox: Toolbox, settings: RoutingSettings) -> Plan:
    """The plan for a conversation whose first message gave this prediction."""
    confident = prediction is not None and prediction.confidence >= settings.confidence_threshold
    if not confident and settings.fallback != "fold":
        return Plan()
    predicted = expected_tools(prediction, toolbox, settings) if prediction else []
    return Plan(True, settings.pinned).keeping(predicted)


def expects_a_tool(prediction: "Prediction", settings: RoutingSettings) -> bool:
    """A tool that is not built in has no toolset, and shows as doubt that no tool is needed."""
    chance = prediction.confidence if prediction.toolsets else 1 - prediction.confidence
    return bool(prediction.tools) and chance >= settings.confidence_threshold


def expected_tools(
    prediction: "Prediction", toolbox: Toolbox, settings: RoutingSettings
) -> list[str]:
    """The listed tools that a prediction points at. None if it is under the threshold."""
    if not expects_a_tool(prediction, settings):
        return []
    likely = likely_toolsets(prediction)
    # A message that needs `skill_view` rarely needs `skill_manage`, which is in the same toolset.
    entire = [name for name in likely if not has_core(name)]
    # When the likely toolset is deferred or off, the best that is listed is only a long shot.
    best = [name for name in prediction.tools[:1] if toolset_of(name) in (None, *likely)]
    return [
        tool.name
        for tool in toolbox.tools
        if tool.name in best or group_of(tool.name) in (likely if is_core(tool.name) else entire)
    ]


def likely_toolsets(prediction: "Prediction") -> list[str]:
    return [
        name
        for rank, name in enumerate(prediction.toolsets)
        if rank == 0 or prediction.scores.get(name, 0) >= LIKELY
    ]


def load(store: Store, session_id: str) -> Plan | None:
    # A scan, since the first release filed a plan under whoever began the conversation.
    key = _key(session_id)
    found = [value for each, _, _, value in store.scan(key) if each == key]
    if not found:
        return None
    newest = max(found, key=lambda value: value["saved_at"])
    return keys.load(Plan, {**newest, "whole": tuple(newest["whole"])})


def save(store: Store, session_id: str, plan: Plan, retention_days: int) -> Plan:
    plan = replace(plan, saved_at=store.clock())
    ttl = (retention_days + 1) * DAY_S
    store.put(_key(session_id), asdict(plan), ttl=ttl)
    return plan


def _key(session_id: str) -> keys.Key:
    return keys.FOLDING_PLANS + f"{session_id}:"
