"""`set`: check and save one setting."""

import argparse
import contextlib
import re
from collections.abc import Mapping

from ..services.profile import Profile
from ..settings.editing import SettingRefused, set_settings
from ..settings.file import BLOCK
from ..text import yaml
from ..text.safe import from_argument, without_secrets
from .errors import CommandError

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d+)?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="a dotted key, such as routing.mode")
    parser.add_argument(
        "value",
        type=from_argument,
        metavar="VALUE",
        help="a word, a number, [a, list] or {a: mapping}",
    )


def run(args: argparse.Namespace, profile: Profile) -> int:
    key = args.key.removeprefix(".".join(BLOCK) + ".")
    save(profile, {key: _typed(args.value)})
    print(f"Saved {key} = {without_secrets(args.value)}. It applies from the next message.")
    return 0


def save(profile: Profile, changes: Mapping[str, object]) -> None:
    try:
        set_settings(profile.home / "config.yaml", changes)
    except SettingRefused as error:
        raise CommandError(f"nothing was saved: {error}") from None


def _typed(written: str) -> object:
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
    return _typed(value) if isinstance(value, str) and value[:1] not in "[{" else value
