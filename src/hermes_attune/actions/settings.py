"""Saving a setting that someone has typed."""

import contextlib
import re
from collections.abc import Mapping

from ..services.profile import Profile
from ..settings.editing import set_settings
from ..text import yaml

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d+)?")


def save(profile: Profile, changes: Mapping[str, object]) -> None:
    """Raises SettingRefused."""
    set_settings(profile.home / "config.yaml", changes)


def typed(written: str) -> object:
    """Narrower than YAML, which would read 22:00 as a number and `a: b` as a mapping."""
    value = written.strip()
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if number := _NUMBER.fullmatch(value):
        return float(value) if number[1] else int(value)
    if value[:1] + value[-1:] in ("[]", "{}"):
        with contextlib.suppress(*yaml.ERRORS):
            return _scalars_typed(yaml.load_as_text(value))
    return value


def _scalars_typed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _scalars_typed(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_scalars_typed, value))
    return typed(value) if isinstance(value, str) and value[:1] not in "[{" else value
