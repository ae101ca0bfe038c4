"""`train`: fit the router to this install's history."""

import argparse
from collections import deque
from collections.abc import Sequence

from rich.console import Console
from rich.progress import Progress

from ..actions.checks import Check
from ..core.speaker import identify
from ..formats.state_db import read_conversations, turn_of
from ..routing.fold.toolbox import all_latest
from ..routing.learn import learned, learning
from ..routing.learn.learning import Example, Score
from ..routing.predict.tool_choice import ToolIndex
from ..services.profile import Profile

_UNDO = "`hermes attune train --undo`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--dry-run", action="store_true", help="fit and score, but adopt nothing")
    choice.add_argument("--undo", action="store_true", help="go back to the model used before")


def run(args: argparse.Namespace, profile: Profile) -> int:
    print(_undo(profile) if args.undo else _train(profile, args.dry_run))
    return 0


def doctor_checks(profile: Profile) -> list[Check]:
    path = learned.model_path(profile.home)
    if not path.exists():
        return []
    try:
        learned.read(path)
    except ValueError as error:
        return [Check("learned router", "warn", f"{error}; run {_UNDO}, or train again")]
    return [Check("learned router", "ok", f"in use; {_UNDO} goes back")]


def _undo(profile: Profile) -> str:
    if not learned.undo(profile.home):
        return "Nothing to undo: the shipped model is in use."
    now = "earlier learned" if learned.in_use(profile.home) else "shipped"
    return f"Undone. The {now} model is in use."


def _train(profile: Profile, dry_run: bool) -> str:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        examples = _read(profile, progress)
        earlier, later = learning.split(examples)
        if len(earlier) < learning.MIN_EARLIER or len(later) < learning.MIN_LATER:
            return _too_little(profile, examples)
        fitting = progress.add_task("Fitting", total=learning.PASSES)
        model = learning.fit(earlier, lambda: progress.advance(fitting))

    live = {tool.name: tool for box in all_latest(profile.store) for tool in box.tools}
    index = ToolIndex(list(live.values())) if live else None
    before = learning.score(later, learned.in_use(profile.home), index)
    after = learning.score(later, model, index)
    if not after.beats(before):
        verdict = "Not adopted: it is not clearly better than the model in use."
    elif dry_run:
        verdict = "It is better, and would be adopted without --dry-run."
    else:
        learned.adopt(profile.home, learning.calibrated(model, later, index))
        verdict = f"Adopted, from the next message on. {_UNDO} goes back."
    heading = f"Fitted on {len(earlier):,} earlier messages, scored on {len(later):,} later ones."
    columns = f"{'':8}{'used and predicted':>24}{'false alarms':>24}"
    return "\n".join([heading, columns, _row("in use", before), _row("new", after), verdict])


def _read(profile: Profile, progress: Progress) -> list[Example]:
    owners = profile.settings().owners
    reading = progress.add_task("Reading history", total=None)
    latest: deque[Example] = deque(maxlen=learning.MAX_MESSAGES)
    for conversation in read_conversations(profile.home):
        # Guests and groups teach nothing, so that `forget` has one model to erase.
        if identify(turn_of(conversation.session), owners).private:
            latest.extend(learning.examples_of(conversation))
    progress.update(reading, total=1, completed=1)
    return list(latest)


def _too_little(profile: Profile, examples: Sequence[Example]) -> str:
    conversations = len({example.conversation for example in examples})
    return (
        f"Too little history in {profile.home / 'state.db'} (messages: {len(examples)},"
        f" conversations: {conversations}). Training needs {learning.MIN_EARLIER} messages to fit"
        f" on and {learning.MIN_LATER} in later conversations to score on. It reads local"
        " conversations and the direct chats of `owners`. Nothing was changed."
    )


def _row(name: str, score: Score) -> str:
    found, alarms = _part(score.found, score.used), _part(score.false_alarms, score.toolless)
    return f"{name:8}{found:>24}{alarms:>24}"


def _part(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.0%})" if total else "no cases"
