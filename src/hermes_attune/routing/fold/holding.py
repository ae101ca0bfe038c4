"""Keeping a folded tool from running on arguments that were written without its manual."""

import threading
from collections.abc import Mapping

from .folding import Fold
from .manuals import Additions, Manual, held_answer
from .toolbox import MAX_COMPANION_CHARS, group_of


class Gate:
    """One turn's held calls. Hermes runs parallel calls on several threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unread: dict[str, Manual] = {}
        self._handed_now: set[str] = set()
        self._handed_before: set[str] = set()

    def open_request(self, folds: Mapping[str, Fold], found: Additions) -> None:
        """Note which manuals the request that is about to go out lacks."""
        unread = {name: each.manual for name, each in folds.items() if not found.has(each.manual)}
        with self._lock:
            # A manual that was handed over and never shows, because something rewrites tool
            # results, is not handed over again in this turn: that would loop.
            self._handed_before = (self._handed_before | self._handed_now) & unread.keys()
            self._handed_now = set()
            self._unread = {
                name: unread[name] for name in unread if name not in self._handed_before
            }

    def hold(self, tool: str) -> str | None:
        """The answer to give in place of running the tool, or None if it may run."""
        with self._lock:
            if tool not in self._unread:
                return None
            if tool in self._handed_now:
                return held_answer(tool, [])
            waiting = {
                name: len(manual.text)
                for name, manual in self._unread.items()
                if name not in self._handed_now
            }
            handed = with_companions(tool, waiting)
            self._handed_now.update(handed)
            return held_answer(tool, [self._unread[name] for name in handed])


def with_companions(tool: str, unread_chars: Mapping[str, float]) -> list[str]:
    """The tool, then the rest of its toolset if their manuals are short enough to send along."""
    group = group_of(tool)
    others = [name for name in unread_chars if name != tool and group_of(name) == group]
    short = sum(unread_chars[name] for name in others) <= MAX_COMPANION_CHARS
    return [tool, *others] if short else [tool]
