"""`set`: check and save one setting."""

import argparse
from functools import partial

from ..actions.settings import save, typed
from ..services.profile import Profile
from ..settings import Settings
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
    if args.add and key != "owners":
        raise CommandError("--add goes with `set owners`")
    # As a number, a time such as 730 would be read as minutes since midnight.
    value = written if key == "proactive.brief" else typed(written)
    try:
        save(profile, {key: partial(_with_owners, written) if args.add else value})
    except SettingRefused as error:
        raise CommandError(f"nothing was saved: {error}") from None
    saved = ", ".join(profile.settings().owners) if args.add else without_secrets(written)
    print(f"Saved {key} = {saved}. It applies from the next message.")
    return 0


def _with_owners(written: str, settings: Settings) -> list[str]:
    return list(dict.fromkeys([*settings.owners, *written.replace(",", " ").split()]))
