"""Changing our block of config.yaml, leaving the rest of the file and its comments alone."""

import contextlib
import io
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, MutableMapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from ..text.files import UnreadableFile, create_private, give_to_owner, read_text
from . import parse_settings
from .fields import as_switch, from_json, normal_key
from .file import BLOCK, MAX_MB, read_config

_LOCK_WAIT_S = 20
_SWITCHED_SECTIONS = ("signals", "rules", "markers", "proactive")
"""A source is not among these: giving one an option turns it on."""
_READ_AS_ANOTHER_TYPE = re.compile(r"yes|no|on|off|[-+]?\d[\d_:.-]*", re.IGNORECASE)


class SettingRefused(ValueError):
    """The message names the key, the value and the fix."""


def set_settings(path: Path, changes: Mapping[str, object]) -> None:
    """Save dotted keys of our block, all or none. Raises SettingRefused or UnreadableFile.

    A value may be a function of the settings, which no other writer can change meanwhile.
    """
    with _alone_with(path):
        _save(path, _changed(_load(path), changes))


def _changed(config: Any, changes: Mapping[str, object]) -> Any:
    block = config
    for name in BLOCK:
        block = _child_mapping(block, name)
    before = parse_settings(block)
    for key, change in changes.items():
        value = change(before) if callable(change) else change
        _assign(block, [normal_key(name) for name in key.split(".")], value)
    touched = tuple(normal_key(key) for key in changes)
    if problems := [
        problem
        for problem in parse_settings(block).problems
        if problem not in before.problems or problem.key in touched
    ]:
        raise SettingRefused("\n".join(map(str, problems)))
    return config


@contextlib.contextmanager
def _alone_with(path: Path) -> Iterator[None]:
    """SQLite's lock, as it works between threads and processes on every system."""
    lock = path.parent / "attune" / "config.lock"
    create_private(lock)
    with contextlib.closing(sqlite3.connect(lock, timeout=_LOCK_WAIT_S)) as connection:
        try:
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise SettingRefused(f"{path} cannot be locked ({error}); try again") from None
        yield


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
        elif name in _SWITCHED_SECTIONS:
            written = _as_written(block, name)
            if (switch := as_switch(block.get(written))) is not None:
                block[written] = {"enabled": switch}
        block = _child_mapping(block, name)
    last, switch = _as_written(block, names[-1]), as_switch(value)
    if switch is not None and isinstance(from_json(block.get(last)), MutableMapping):
        section = _child_mapping(block, names[-1])  # switching a section keeps its options
        section[_as_written(section, "enabled")] = switch
    else:
        block[last] = _quoted_where_needed(value)


def _quoted_where_needed(value: object) -> object:
    """We write YAML 1.2 and Hermes reads 1.1, where `no` is false and 22:00 is a number."""
    if isinstance(value, Mapping):
        return {
            _quoted_where_needed(key): _quoted_where_needed(each) for key, each in value.items()
        }
    if isinstance(value, list):
        return list(map(_quoted_where_needed, value))
    if isinstance(value, str) and _READ_AS_ANOTHER_TYPE.fullmatch(value):
        return DoubleQuotedScalarString(value)
    return value


def _as_written(parent: Any, name: str) -> Any:
    return next((written for written in parent if normal_key(written) == name), name)


def _child_mapping(parent: Any, name: str) -> Any:
    written = _as_written(parent, name)
    child = from_json(parent.get(written))
    parent[written] = child if isinstance(child, MutableMapping) else {}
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
        give_to_owner(Path(draft), like=target if target.exists() else None)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)
