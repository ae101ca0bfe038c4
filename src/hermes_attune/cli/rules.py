"""`rules`, for the local user."""

import argparse

from ..actions import rules
from ..core.speaker import LOCAL_SPEAKER
from ..services.profile import Profile
from ..text.safe import from_argument
from .errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = f"%(prog)s {rules.USAGE}"
    parser.epilog = "These are the local user's rules. In a chat, send /attune rules."
    # A rule may name a flag, as in `add never use --force`.
    parser.add_argument("words", nargs=argparse.REMAINDER, type=from_argument, help="none to list")


def run(args: argparse.Namespace, profile: Profile) -> int:
    try:
        print(rules.answer(profile, LOCAL_SPEAKER, " ".join(args.words), "hermes attune rules"))
    except ValueError as error:
        raise CommandError(str(error)) from None
    return 0
