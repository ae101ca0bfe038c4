"""Erasing what is stored."""

import shutil
from collections.abc import Sequence

from ..core.speaker import LOCAL
from ..services.profile import Profile, data_dir
from ..store import keys

HISTORY_REMAINS = (
    "Notes that were sent also stay in Hermes' own history; "
    "`hermes sessions delete ID` removes a conversation with its notes."
)


def erase(profile: Profile, who: str | None, chats: Sequence[str] | None = None) -> str:
    """Erase one person's data, or everyone's for None. Raises StoreError."""
    personal = chats is None or "" in chats
    is_owner = personal and (who in (None, LOCAL) or who in profile.settings().owners)
    if is_owner:
        profile.store.delete_all(keys.SOURCES)
    turns = profile.store.forget(who, chats)
    if is_owner:
        _delete_files(profile, everything=who is None)
    count = f"{turns} recorded turn{'' if turns == 1 else 's'}"
    what = "what was learned, your time zone included" if personal else "what was learned here"
    return f"Erased {count} and {what}. {HISTORY_REMAINS}"


def _delete_files(profile: Profile, everything: bool) -> None:
    folder = data_dir(profile.home)
    shutil.rmtree(folder / "learned", ignore_errors=True)
    if everything:
        for aside in folder.glob("*.corrupt-*"):
            aside.unlink()
