"""Changing our block of config.yaml, leaving the rest of the file and its comments alone."""

import io
import os
import shutil
import tempfile
from collections.abc import Mapping, MutableMapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ..text.files import UnreadableFile, read_text
from . import parse_settings
from .fields import normal_key
from .file import BLOCK, MAX_MB, read_config


class SettingRefused(ValueError):
    """The message names the key, the value and the fix."""


def set_settings(path: Path, changes: Mapping[str, object]) -> None:
    """Save dotted keys of our block, all or none. Raises SettingRefused or UnreadableFile."""
    config = _load(path)
    block = config
    for name in BLOCK:
        block = _child_mapping(block, name)
    known = set(parse_settings(block).problems)
    for key, value in changes.items():
        _assign(block, [normal_key(name) for name in key.split(".")], value)
    touched = tuple(normal_key(key) for key in changes)
    if problems := [
        problem
        for problem in parse_settings(block).problems
        if problem not in known or problem.key in touched
    ]:
        raise SettingRefused("\n".join(map(str, problems)))
    _save(path, config)


def remove_settings(path: Path) -> None:
    """Remove our entry, and our name from the enabled plugins."""
    if not path.exists():
        return
    config = _load(path)
    plugins = config.get("plugins")
    if not isinstance(plugins, MutableMapping):
        return
    if isinstance(plugins.get("entries"), MutableMapping):
        plugins["entries"].pop("attune", None)
    if isinstance(plugins.get("enabled"), list):
        for name in ("attune", "hermes-attune"):
            while name in plugins["enabled"]:
                plugins["enabled"].remove(name)
    _save(path, config)


def _assign(block: Any, names: list[str], value: object) -> None:
    for name, following in pairwise(names):
        if following.isdecimal():
            # The list parsers read a mapping by index, which needs no padding.
            if isinstance(block.get(name), list):
                block[name] = {str(index): item for index, item in enumerate(block[name])}
        elif block.get(name) is False and name in ("signals", "markers", "proactive"):
            block[name] = {"enabled": False}
        elif block.get(name) is True:
            block[name] = {"enabled": True}
        block = _child_mapping(block, name)
    last = _as_written(block, names[-1])
    if isinstance(value, bool) and isinstance(block.get(last), MutableMapping):
        block[last]["enabled"] = value  # switching a section off keeps its options
    else:
        block[last] = value


def _as_written(parent: Any, name: str) -> Any:
    return next((written for written in parent if normal_key(written) == name), name)


def _child_mapping(parent: Any, name: str) -> Any:
    written = _as_written(parent, name)
    if not isinstance(parent.get(written), MutableMapping):
        parent[written] = {}
    return parent[written]


def _round_trip() -> YAML:
    yaml = YAML(typ="rt")
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _load(path: Path) -> Any:
    if not read_config(path):  # which also names the line of a syntax error
        return {}
    try:
        return _round_trip().load(read_text(path, max_mb=MAX_MB))
    except YAMLError as error:
        cause = getattr(error, "problem", None) or type(error).__name__
        raise UnreadableFile(f"{path} cannot be edited safely: {cause[:40]}") from None


def _save(path: Path, config: Any) -> None:
    text = io.StringIO()
    _round_trip().dump(config, text)
    target = path.resolve()  # config.yaml is often a link into a dotfiles repository
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".config-")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text.getvalue())
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)
