"""`forget`: erase what is stored."""

import argparse
import shutil
from collections.abc import Sequence

from ..settings.fields import Invalid, Place, person
from ..speaker import LOCAL
from ..store import journal
from ..workspace import Workspace, data_dir
from .errors import CommandError

HISTORY_REMAINS = (
    "Notes that were sent also stay in Hermes' own history; "
    "`hermes sessions delete ID` removes a conversation with its notes."
)
SOURCE_CACHES = "source:"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no option, this erases the local user's data."
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--person", metavar="PLATFORM:ID", help="erase this person's data instead")
    scope.add_argument("--all", action="store_true", help="erase everyone's data")


def run(args: argparse.Namespace, workspace: Workspace) -> int:
    try:
        who = None if args.all else person(args.person or LOCAL, Place())
    except Invalid as error:
        raise CommandError(f"--person {args.person}: {error}") from None
    print(erase(workspace, who))
    if journal.page(workspace.store, 1):
        print("Other people's or other chats' turns remain; `forget --all` erases those too.")
    return 0


def erase(workspace: Workspace, who: str | None, chats: Sequence[str] | None = None) -> str:
    """Erase one person's data, or everyone's for None. Raises StoreError."""
    personal = chats is None or "" in chats
    is_owner = personal and (who in (None, LOCAL) or who in workspace.settings().owners)
    if is_owner:
        workspace.store.delete_all(SOURCE_CACHES)
    turns = workspace.store.forget(who, chats)
    if is_owner:
        _delete_files(workspace, everything=who is None)
    count = f"{turns} recorded turn{'' if turns == 1 else 's'}"
    what = "what was learned, your time zone included" if personal else "what was learned here"
    return f"Erased {count} and {what}. {HISTORY_REMAINS}"


def _delete_files(workspace: Workspace, everything: bool) -> None:
    folder = data_dir(workspace.home)
    shutil.rmtree(folder / "learned", ignore_errors=True)
    if everything:
        for aside in folder.glob("*.corrupt-*"):
            aside.unlink()
