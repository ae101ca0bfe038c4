"""Erasing what is stored."""

import shutil
from collections.abc import Iterator, Sequence

from ..core.speaker import LOCAL
from ..hermes import failures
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
    if turns and profile.host.home:
        failures.clear(profile.home)  # or it would seem to be later than the last good turn
    if is_owner:
        _delete_files(profile, everything=who is None)
    count = f"{turns} recorded turn{'' if turns == 1 else 's'}"
    what = "what was learned, your time zone included" if personal else "what was learned here"
    lines = [f"Erased {count}, the rules and {what}.", *_what_is_left(profile)]
    if chats and personal and _has_more(profile, who):
        lines.append("Your turns and rules in other chats remain; send `/attune forget` in each.")
    return " ".join([*lines, HISTORY_REMAINS])


def _has_more(profile: Profile, who: str | None) -> bool:
    queries = (f"SELECT 1 FROM {table} WHERE person = ? LIMIT 1" for table in ("turns", "rules"))
    return any(profile.store.read(query, [who]) for query in queries)


def _what_is_left(profile: Profile) -> Iterator[str]:
    if not profile.store.empty_log():
        yield (
            "Another process is reading the store, so old copies are left in its log; "
            "forget once more when it has finished."
        )
    if damaged := profile.store.damaged_copies():
        yield (
            f"Older data is left in a damaged store that was set aside ({damaged[-1].name}); "
            "`hermes attune forget --all` erases that too."
        )


def _delete_files(profile: Profile, everything: bool) -> None:
    folder = data_dir(profile.home)
    shutil.rmtree(folder / "learned", ignore_errors=True)
    if everything:
        for aside in folder.glob("*.corrupt-*"):
            aside.unlink()
