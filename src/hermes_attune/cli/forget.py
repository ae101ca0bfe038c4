"""`forget`: erase what is stored."""

import argparse

from ..actions.forget import erase
from ..core.speaker import LOCAL
from ..services.profile import Profile
from ..settings.fields import Invalid, KeyPath, person
from ..store import journal
from .errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no option, this erases the local user's data."
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument(
        "--person", metavar="PLATFORM:ID", default=LOCAL, help="erase this person's data instead"
    )
    scope.add_argument("--all", action="store_true", help="erase everyone's data")


def run(args: argparse.Namespace, profile: Profile) -> int:
    try:
        who = None if args.all else person(args.person, KeyPath())
    except Invalid as error:
        raise CommandError(f"--person {args.person!r}: {error}") from None
    print(erase(profile, who))
    if journal.page(profile.store, 1):
        print("Other people's or other chats' turns remain; `forget --all` erases those too.")
    return 0
