"""`set`: check and save one setting."""

import argparse

from ..actions.settings import save, typed
from ..services.profile import Profile
from ..settings.editing import SettingRefused
from ..settings.file import BLOCK
from ..text.safe import from_argument, without_secrets
from .errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="a dotted key, such as routing.mode")
    parser.add_argument(
        "value",
        type=from_argument,
        metavar="VALUE",
        help="a word, a number, [a, list] or {a: mapping}",
    )
    parser.add_argument("--add", action="store_true", help="keep the present owners too")


def run(args: argparse.Namespace, profile: Profile) -> int:
    key, written = args.key.removeprefix(".".join(BLOCK) + "."), args.value
    if args.add:
        if key != "owners":
            raise CommandError("--add goes with `set owners`")
        written = ", ".join(dict.fromkeys([*profile.settings().owners, written]))
    try:
        save(profile, {key: written.split(", ") if args.add else typed(written)})
    except SettingRefused as error:
        raise CommandError(f"nothing was saved: {error}") from None
    print(f"Saved {key} = {without_secrets(written)}. It applies from the next message.")
    return 0
