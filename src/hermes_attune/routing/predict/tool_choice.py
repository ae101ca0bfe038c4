"""From toolsets to the names of tools, among those that the host offers."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ...core.tool import Tool
from ...formats.toolsets import BRIDGE, TOOLSETS, builtin_name, toolset_of
from ...services.recent import Recent
from ...text.linear import Feature, stem
from ...text.tokens import words_of

if TYPE_CHECKING:
    from .catalog import Catalog

MAX_TOOLS = 10
_LATER_TOOL = 0.7

_CUE_WORDS = {
    "search_files": "find search where grep which locate busca procura suche найди где 搜 找 探",
    "patch": "fix edit change replace rename refactor update add corrige ändere исправь 改 修 直",
    "write_file": "save create write export guarda salva speichere сохрани запиши 存 写",
    "process": "background stop kill",
    "skills_list": "which what list any installed qué quais welche какие 哪",
    "skill_manage": """save create make turn update edit delete remove patch guarda salva
        speichere сохрани 存""",
    "ha_get_state": "is are did what how whats ist está 吗",
    "ha_list_entities": "list which devices",
    "spotify_search": "find search",
    "spotify_playlists": "playlist",
    "spotify_queue": "queue",
    "kanban_create": "create add new",
    "kanban_complete": "complete done finish",
    "project_create": "create new",
    "project_switch": "switch open change",
}
_CUES: Mapping[str, frozenset[Feature]] = {
    name: frozenset(map(stem, words_of(words))) for name, words in _CUE_WORDS.items()
} | {"web_extract": frozenset(["<url>"])}
"""Words that put a tool ahead of the others in its toolset."""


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
            names = (
                *(n for n in names if n in _CUES and not _CUES[n].isdisjoint(features)),
                *names,
            )
        for name in names:
            live = index.live_name.get(name) if index else name
            if live and live not in ranked:
                ranked[live] = score
                score *= _LATER_TOOL
    return ranked
