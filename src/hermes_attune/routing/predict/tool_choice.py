"""From toolsets to the names of tools, among those that the host offers."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from ...core.tool import Tool
from ...formats.toolsets import BRIDGE, TOOLSETS, builtin_name, toolset_of
from ...services.recent import Recent
from ...text.linear import Feature, stem
from ...text.tokens import words_of
from .features import table

if TYPE_CHECKING:
    from .catalog import Catalog

MAX_TOOLS = 10
_LATER_TOOL = 0.7


class ToolIndex:
    """One list of live tools, parted into Hermes' own and the others."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tuple(tools)
        self.live_name = {builtin_name(t.name): t.name for t in tools if toolset_of(t.name)}
        self.others = {t.name: t for t in tools if not toolset_of(t.name) and t.name not in BRIDGE}

    @cached_property
    def catalog(self) -> "Catalog | None":
        if not self.others:
            return None  # and a stock install never loads the lexicon
        from .catalog import Catalog

        return Catalog(list(self.others.values()))

    @cached_property
    def whole_catalog(self) -> "Catalog":
        """Every tool by its description, even one that has a built-in tool's name."""
        from .catalog import Catalog

        return Catalog(self.tools)


_indexes: Recent[ToolIndex] = Recent(4)


def index_of(tools: Sequence[Tool]) -> ToolIndex:
    """Indexing takes milliseconds, and a host has few different lists."""
    wanted = tuple(tools)
    known = (each for each in _indexes.values() if each.tools is wanted or each.tools == wanted)
    return next(known, None) or _indexes.add(object(), ToolIndex(wanted))


def tools_of_toolsets(
    scores: Mapping[str, float], features: Sequence[Feature], index: ToolIndex | None
) -> dict[str, float]:
    """Each toolset's likeliest tool has the toolset's score, and each later one less."""
    ranked: dict[str, float] = {}
    for toolset, score in scores.items():
        names = TOOLSETS[toolset]
        if not ranked:  # the order within a long shot is not worth the time
            cued = (n for n in names if n in _cues() and not _cues()[n].isdisjoint(features))
            names = (*cued, *names)
        for name in names:
            live = index.live_name.get(name) if index else name
            if live and live not in ranked:
                ranked[live] = score
                score *= _LATER_TOOL
    return ranked


@cache
def _cues() -> dict[str, frozenset[Feature]]:
    stems = {name: map(stem, words_of(words)) for name, words in table("cues").items()}
    return {name: frozenset(each) for name, each in (stems | {"web_extract": ["<url>"]}).items()}
