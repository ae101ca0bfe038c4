"""The skills that Hermes would list, read from their files.

Hermes' own `skill_view` is not used to look: it counts a use, may prompt for a skill's
secrets, and may run the skill's inline shell.
"""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..settings.file import dig, read_config
from ..text import yaml
from ..text.files import UnreadableFile, read_text

MAX_SKILLS = 2_000
MAX_FOLDERS = 20_000
MAX_MB = 1
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_SKIPPED_FOLDERS = frozenset({"venv", "node_modules", "site-packages", "__pycache__"})
_SUPPORT_FOLDERS = frozenset({"references", "templates", "assets", "scripts"})
_SYSTEMS = {"macos": "darwin", "windows": "win32"}
_SETUP_KEYS = ("prerequisites", "required_environment_variables", "required_credential_files")
_LONGEST_BODY = 9_000


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    tags: tuple[str, ...]
    body: str
    """Empty if only `skill_view` can load it properly, or if no note could hold it."""
    conditional: bool
    """Hermes offers it only in some environments, or with some tools."""


@dataclass(frozen=True)
class Catalog:
    skills: tuple[Skill, ...]
    disabled_on: Mapping[str, frozenset[str]]
    """Names by chat platform."""


def read_catalog(home: Path) -> Catalog:
    config = dig(read_config(home / "config.yaml"), "skills")
    external = (os.path.expandvars(each) for each in _strings(dig(config, "external_dirs")))
    roots = [home / "skills", *(home / Path(each).expanduser() for each in external)]
    disabled = set(_strings(dig(config, "disabled")))
    skills: dict[str, Skill] = {}
    for root in roots:
        for path, has_support in _skill_files(root):
            skill = _read_if_changed(path, has_support)
            if skill and skill.name not in disabled and len(skills) < MAX_SKILLS:
                skills.setdefault(skill.name, skill)
    by_platform = dig(config, "platform_disabled")
    return Catalog(
        tuple(skills.values()),
        {
            str(platform): frozenset(_strings(names))
            for platform, names in (by_platform.items() if isinstance(by_platform, dict) else ())
        },
    )


def _skill_files(root: Path) -> Iterator[tuple[Path, bool]]:
    seen: set[str] = set()
    for folder, children, files in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or len(seen) >= MAX_FOLDERS:  # a link may lead back up
            children.clear()
            continue
        seen.add(real)
        support = _SUPPORT_FOLDERS.intersection(children) if "SKILL.md" in files else frozenset()
        skipped = _SKIPPED_FOLDERS | support
        children[:] = sorted(each for each in children if each[0] != "." and each not in skipped)
        if "SKILL.md" in files:
            yield Path(folder, "SKILL.md"), bool(support)


def _read_if_changed(path: Path, has_support: bool) -> Skill | None:
    try:
        status = path.stat()
        return _read(path, has_support, (status.st_mtime_ns, status.st_size))
    except (OSError, UnreadableFile):
        return None  # Hermes passes over it too


@lru_cache(maxsize=MAX_SKILLS)
def _read(path: Path, has_support: bool, version: object) -> Skill | None:
    front, body = _split(read_text(path, max_mb=MAX_MB))
    systems = tuple(
        _SYSTEMS.get(each.lower(), each.lower()) for each in _strings(front, "platforms")
    )
    if systems and not sys.platform.startswith(systems):
        return None
    own = dig(front, "metadata", "hermes")
    own = own if isinstance(own, Mapping) else {}
    needs_loading = (
        has_support
        or "config" in own
        or any(front.get(key) for key in _SETUP_KEYS)
        or "${HERMES_" in body
        or "!`" in body
    )
    prose = (line for line in body.split("\n") if line.strip() and not line.startswith("#"))
    return Skill(
        name=str(front.get("name") or path.parent.name)[:64],
        description=str(front.get("description") or next(prose, ""))[:1_024],
        tags=_strings(own, "tags") or _strings(front, "tags"),
        body="" if needs_loading or len(body) > _LONGEST_BODY else body,
        conditional=bool(front.get("environments"))
        or any(str(key).startswith("fallback_for") and own[key] for key in own),
    )


def _split(text: str) -> tuple[Mapping[str, Any], str]:
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text.strip()
    try:
        front = yaml.load(found[1])
    except yaml.ERRORS:
        # A colon in an unquoted description is common, and Hermes reads past it.
        pairs = (line.partition(":") for line in found[1].split("\n"))
        front = {key.strip(): value.strip(" []") for key, _, value in pairs}
    return front if isinstance(front, Mapping) else {}, text[found.end() :].strip()


def _strings(value: Any, key: str = "") -> tuple[str, ...]:
    value = value.get(key) if key else value
    items = value if isinstance(value, list) else [value] if value else []
    return tuple(str(item).strip() for item in items)
