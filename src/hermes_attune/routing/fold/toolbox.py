"""The tool list that Hermes last sent, kept for the parts that run before or outside a request."""

import copy
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from ...core.tool import Tool
from ...formats import requests
from ...formats.toolsets import BRIDGE, TOOLSETS, builtin_name, toolset_of
from ...services.recent import Recent
from ...store import Store, keys
from ...store.keys import DAY_S
from .folding import Fold, fold

CORE = frozenset(
    {"terminal", "read_file", "write_file", "patch", "search_files", "clarify", "memory"}
    | {"skill_view", "web_search", "web_extract"}
    | BRIDGE
)
MAX_COMPANION_CHARS = 6_000
"""A toolset's manuals come together up to this size, which costs less than a second held call."""

# The least that folding must save to be worth the held call that a first use costs.
MIN_TOOLSET_CHARS = 400  # a whole toolset, which is held once
MIN_IN_LARGE_TOOLSET_CHARS = 200  # one tool of many, held by itself but seldom used
MIN_BESIDE_CORE_CHARS = 1_500  # one such as `process`, which follows a core tool and is often used

_OAUTH_PREFIX = "mcp__"


@dataclass(frozen=True, eq=False)
class Toolbox:
    digest: str
    tools: tuple[Tool, ...]
    chars: int
    """The size of the whole list as JSON."""
    entry_names: tuple[str, ...] = ()
    """The tool in each entry of the request, or "" for an entry that is no function."""

    @classmethod
    def of(cls, entries: Sequence[Any]) -> "Toolbox":
        text = requests.compact(entries)
        read = [requests.read_entry(entry) for entry in copy.deepcopy(entries)]
        if all(tool.name.startswith(_OAUTH_PREFIX) for tool in read if tool):
            read = [tool and replace(tool, name=_without_oauth_prefix(tool.name)) for tool in read]
        names = tuple(tool.name if tool else "" for tool in read)
        return cls(digest_of(text), tuple(filter(None, read)), len(text), names)

    @cached_property
    def folds(self) -> dict[str, Fold]:
        """Every tool that may be folded."""
        listed = Counter(tool.name for tool in self.tools)
        candidates = (
            tool for tool in self.tools if not is_core(tool.name) and listed[tool.name] == 1
        )
        by_toolset = defaultdict(list)
        for each in filter(None, map(fold, candidates)):
            by_toolset[group_of(each.short.name)].append(each)
        return {
            each.short.name: each
            for toolset, folds in by_toolset.items()
            for each in _worth_a_hold(toolset, folds)
        }

    def folds_except(self, names: Iterable[str]) -> dict[str, Fold]:
        """`names` are tools or toolsets, in any letter case."""
        kept = set(map(_normal, names))
        return {name: each for name, each in self.folds.items() if kept.isdisjoint(_aliases(name))}

    def has(self, name: str) -> bool:
        """Whether `name` is one of its tools or toolsets."""
        return any(_normal(name) in _aliases(tool.name) for tool in self.tools)

    def listed_name(self, name: str) -> str:
        """This list's name for a tool, given the name in a call or on the wire."""
        spellings = (name, _OAUTH_PREFIX + name, name.removeprefix("mcp_"))
        bare = _without_oauth_prefix(name)
        return next((each for each in (*spellings, bare) if each in self._names), name)

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(tool.name for tool in self.tools)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:12]


def is_core(name: str) -> bool:
    return builtin_name(name) in CORE


def has_core(toolset: str) -> bool:
    return not CORE.isdisjoint(TOOLSETS.get(toolset, ()))


def _worth_a_hold(toolset: str, folds: list[Fold]) -> list[Fold]:
    if has_core(toolset):
        return [each for each in folds if each.saved_chars >= MIN_BESIDE_CORE_CHARS]
    if sum(len(each.manual.text) for each in folds) > MAX_COMPANION_CHARS:
        return [each for each in folds if each.saved_chars >= MIN_IN_LARGE_TOOLSET_CHARS]
    return folds if sum(each.saved_chars for each in folds) >= MIN_TOOLSET_CHARS else []


def group_of(name: str) -> str:
    """A built-in tool's toolset, `mcp-SERVER` as Hermes calls a server's, or the tool's name."""
    server, found, _ = name.removeprefix(_OAUTH_PREFIX).partition("__")
    is_mcp = name.startswith(_OAUTH_PREFIX) and found
    return f"mcp-{server}" if is_mcp else toolset_of(name) or name


def was_predicted(tool: str, toolsets: Sequence[str], ranked: Sequence[str]) -> bool:
    """A built-in tool is predicted by its toolset, any other by ranking in the first three."""
    toolset = toolset_of(tool)
    return toolset in toolsets if toolset else tool in ranked[:3]


def _without_oauth_prefix(name: str) -> str:
    """Over Anthropic's OAuth, Hermes gives every tool the prefix that MCP tools already have."""
    bare = name.removeprefix(_OAUTH_PREFIX)
    return name if "__" in bare else bare


_known: Recent[tuple[list[Any] | None, Toolbox]] = Recent(16)
"""By digest. Parsing and folding a list takes milliseconds; recognising one, microseconds."""


def recognise(entries: list[Any]) -> Toolbox:
    for known, toolbox in _known.values():
        if known == entries:
            return toolbox
    toolbox = Toolbox.of(entries)
    _known.put(toolbox.digest, (copy.deepcopy(entries), toolbox))
    return toolbox


def remember(store: Store, toolbox: Toolbox, platform: str, retention_days: float) -> None:
    """Save the list as this platform's latest."""
    digest, saved_at = store.get(keys.LATEST_TOOL_LISTS + platform, ("", 0))
    now = store.clock()
    if digest != toolbox.digest or not 0 <= now - saved_at < DAY_S:
        ttl = (retention_days + 1) * DAY_S
        tools = [(tool.name, tool.description, tool.input_schema) for tool in toolbox.tools]
        store.put(
            keys.TOOL_LISTS + toolbox.digest, {"tools": tools, "chars": toolbox.chars}, ttl=ttl
        )
        store.put(keys.LATEST_TOOL_LISTS + platform, (toolbox.digest, now), ttl=ttl)


def load(store: Store, digest: str) -> Toolbox | None:
    if known := _known.get(digest):
        return known[1]
    saved = store.get(keys.TOOL_LISTS + digest)
    if saved is None:
        return None
    tools = tuple(Tool(*each) for each in saved["tools"])
    return _known.add(digest, (None, Toolbox(digest, tools, saved["chars"])))[1]


def latest(store: Store, platform: str) -> Toolbox | None:
    found = store.get(keys.LATEST_TOOL_LISTS + platform)
    return load(store, found[0]) if found else None


def all_latest(store: Store) -> list[Toolbox]:
    digests = {digest for _, _, _, (digest, _) in store.scan(keys.LATEST_TOOL_LISTS)}
    return [toolbox for digest in sorted(digests) if (toolbox := load(store, digest))]


@lru_cache(maxsize=4_096)
def _aliases(tool: str) -> frozenset[str]:
    group = group_of(tool)
    return frozenset(map(_normal, (tool, builtin_name(tool), group, group.removeprefix("mcp-"))))


def _normal(name: str) -> str:
    return name.lower().replace("-", "_")
