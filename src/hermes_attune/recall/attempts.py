"""The attempts at a trouble that the person reported as failed, read from Hermes' history."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..formats.archive import open_archive
from ..formats.state_db import lineage_of
from ..formats.transcript import Exchange, Transcript
from ..services.context import TurnContext
from ..services.places import place_of
from ..store.database import forgotten_key
from ..store.keys import DAY_S
from ..text.phrases import some
from ..text.safe import exact, exact_in_quotes
from .reading import OutcomeOf, date_of, gist, masked, says, subject, verdict

MAX_AGE_S = 14 * DAY_S
"""Less than the 30 days for which the store knows of a `forget`."""
MAX_CHARS = 1_000
MAX_CONVERSATIONS = 5
MAX_EXCHANGES = 60
"""Of each conversation, counted from its end."""
_PATCHED = re.compile(r"^\*\*\* *\w+ +File: *(.+)$", re.MULTILINE)
_ONLY_LOOKS = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|pwd|wc|git (?:status|diff|log|show))\b"
    r"(?!.*(?:[>;&]|-delete|-exec))"
)


@dataclass
class Trouble:
    opening: str
    words: set[str] = field(default_factory=set)
    untested: list[Exchange] = field(default_factory=list)
    failed: list[tuple[list[Exchange], str]] = field(default_factory=list)
    """The work, and what the person said of it."""

    @property
    def worked_on(self) -> bool:
        return bool(self.failed) or any(each.calls for each in self.untested)


def read_attempts(context: TurnContext, outcome_of: OutcomeOf) -> tuple[str, dict[str, list[str]]]:
    """What the trouble in hand first was, and a line for each failed attempt, with strings
    that a request holds while it still shows that attempt."""
    if not (context.host.home and (context.host.home / "state.db").exists()):
        return "", {}
    troubles: list[Trouble] = []
    *earlier, own = _conversations(context)
    in_hand = Transcript([{"role": "user", "content": context.typed}])[0]
    previous = None
    for exchanges in (*earlier, [*own, in_hand]):
        for at, each in enumerate(exchanges):
            outcome = verdict(outcome_of, previous, each.typed) if previous else "unknown"
            if each is in_hand and "persists" in context.signals.pushback:
                outcome = "failed"
            elif not at and outcome == "failed" and not says("persists", each.typed):
                outcome = "unknown"  # a first report of trouble says nothing of earlier work
            _file(troubles, each, outcome, adjacent=at > 0, strict=each is in_hand)
            previous = each
    lines = {}
    for number, (work, words) in enumerate(troubles[-1].failed, 1):
        if facts := _facts(work, context.turn.cwd):
            said = exact_in_quotes(masked(words if len(words) < 100 else gist(words) or words), 100)
            # Some providers number their calls anew in each answer, so ids alone do not tell.
            ids = [call.id for each in work for call in each.calls]
            line = f"{number}. {date_of(work[0].at, context)}: {facts}; the user: {said}"
            lines[line] = [*ids, *re.findall(r"(?<=`)\w+", facts, re.ASCII)]
    while len(lines) > 1 and sum(map(len, lines)) > MAX_CHARS:
        del lines[next(iter(lines))]
    return exact_in_quotes(masked(troubles[-1].opening), 120), lines


def _conversations(context: TurnContext) -> Iterator[list[Exchange]]:
    """Oldest first, ending with this one."""
    turn, speaker, home = context.turn, context.speaker, context.state.profile.home
    scopes = ((None, None), (speaker.person, None), (speaker.person, speaker.chat))
    since = max(turn.now - MAX_AGE_S, *(context.store.get(forgotten_key(*s), 0) for s in scopes))
    own = (*lineage_of(home, turn.session_id).ancestors, turn.session_id)
    limit_s = context.settings.context_sources.asked_wait_s
    with open_archive(home / "state.db", turn, speaker, limit_s) as archive:
        # A dry run is judged on what it is given, not on the conversations held in this folder.
        here = place_of(turn.cwd) if speaker.private and context.live else ""
        recent = archive.conversations(since, 200) if here else []
        others = [[name] for name, at in recent if name not in own and place_of(at) == here]
        for sessions in (*reversed(others[:MAX_CONVERSATIONS]), own):
            exchanges = archive.exchanges(*sessions)[-MAX_EXCHANGES:]
            # The message in hand may be saved already.
            if sessions is own and exchanges and not exchanges[-1].answered:
                exchanges.pop()
            yield [each for each in exchanges if each.at > since]


def _file(
    troubles: list[Trouble], each: Exchange, outcome: str, adjacent: bool, strict: bool
) -> None:
    """Put the exchange under its trouble, which goes last. A success ends that trouble."""
    words = set(subject(text := gist(each.typed)))
    telling = (specific := set(subject(text, without="common"))) or words
    count, at = max(((len(telling & t.words), n) for n, t in enumerate(troubles)), default=(0, 0))
    # One shared word among many is chance.
    named = 2 * count + (outcome == "failed") >= len(telling) and count > 0
    if adjacent:
        # Where nothing was tried, a report on a new subject is a first report.
        judges = outcome != "unknown" and not strict and troubles[-1].worked_on
        follows = not specific or says("goes on", each.typed) or judges
    else:
        follows = not words and outcome == "failed"
    known = troubles and (named or follows)
    trouble = troubles.pop(at if named else -1) if known else Trouble(text)
    if outcome == "confirmed":
        trouble = Trouble(text)
    elif outcome == "failed" and trouble.untested:
        trouble.failed.append((trouble.untested, each.typed))
        trouble.untested = []
    trouble.words |= words | set(subject(" ".join(_changed([each]))))
    trouble.untested.append(each)
    troubles.append(trouble)


def _changed(work: Sequence[Exchange]) -> Iterator[str]:
    for call in (call for each in work for call in each.calls):
        if call.name in ("write_file", "patch") and call.status == "ok":
            patched = _PATCHED.findall(str(call.arguments.get("patch", "")))
            yield from patched or [str(call.arguments.get("path", ""))]


def _facts(work: Sequence[Exchange], folder: str) -> str:
    calls = (c for each in work for c in each.calls if c.name == "terminal" and c.status != "held")
    commands = [str(call.arguments.get("command", "")) for call in calls]
    lists = {
        "changed": [path.removeprefix(f"{folder}/") if folder else path for path in _changed(work)],
        "ran": [masked(each) for each in commands if not _ONLY_LOOKS.match(each)],
    }
    named = {
        verb: [f"`{exact(x, 90)}`" for x in dict.fromkeys(xs) if x] for verb, xs in lists.items()
    }
    return "; ".join(f"{verb} {some(names, 3)}" for verb, names in named.items() if names)
