"""YAML as Hermes reads it. Import this late: ruamel.yaml is slow to load."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver

ERRORS = (YAMLError, RecursionError, ValueError, TypeError)
"""What reading a bad document raises."""

# Hermes 0.19.0 takes these for words, and a name or an id is likelier than a flag or a number.
_WORD = re.compile(r"[yYnN]|[-+]?\d[\d_]*(?:[eE][-+]?|\.[\d_]*[eE])\d+")


class _Resolver(VersionedResolver):
    @property
    def processing_version(self) -> tuple[int, int]:
        return (1, 1)  # where `off` is false

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and _WORD.fullmatch(value):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


class _Constructor(SafeConstructor):
    def check_mapping_key(self, *_: Any) -> bool:
        return True  # the last of two equal keys wins


def load(text: str) -> Any:
    try:
        return _yaml(pure=False).load(text)
    except YAMLError:
        # The C parser is ten times as fast, but refuses valid text such as `[{url: http://h}]`.
        return _yaml(pure=True).load(text)


def load_as_text(text: str) -> Any:
    """Every scalar stays a string."""
    return YAML(typ="base", pure=True).load(text)


def dump(value: object) -> str:
    yaml, text = _yaml(pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(value, text)
    return text.getvalue()


def _yaml(*, pure: bool) -> YAML:
    yaml = YAML(typ="safe", pure=pure)
    yaml.Resolver, yaml.Constructor = _Resolver, _Constructor
    return yaml
