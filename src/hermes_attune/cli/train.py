"""`train`: fit the router to this install's history."""

import argparse
from collections import deque
from collections.abc import Collection, Sequence

from rich.console import Console
from rich.progress import Progress

from ..hermes.turns import true_chat_type
from ..routing import learned, learning
from ..routing.learning import Example, Score
from ..routing.past import Conversation, read_conversations
from ..routing.tool_choice import Offer
from ..routing.toolbox import all_latest
from ..speaker import LOCAL_PLATFORMS
from ..workspace import Workspace
from .checks import Check

_UNDO = "`hermes attune train --undo`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--dry-run", action="store_true", help="fit and score, but adopt nothing")
    choice.add_argument("--undo", action="store_true", help="go back to the model used before")


def run(args: argparse.Namespace, workspace: Workspace) -> int:
    print(_undo(workspace) if args.undo else _train(workspace, args.dry_run))
    return 0


def doctor_checks(workspace: Workspace) -> list[Check]:
    path = learned.model_path(workspace.home)
    if not path.exists():
        return []
    try:
        learned.read(path)
    except ValueError as error:
        return [Check("learned router", "warn", f"{error}; run {_UNDO}, or train again")]
    return [Check("learned router", "ok", f"in use; {_UNDO} goes back")]


def _undo(workspace: Workspace) -> str:
    if not learned.undo(workspace.home):
        return "Nothing to undo: the shipped model is in use."
    now = "earlier learned" if learned.in_use(workspace.home) else "shipped"
    return f"Undone. The {now} model is in use."


def _train(workspace: Workspace, dry_run: bool) -> str:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        examples = _read(workspace, progress)
        earlier, later = learning.split(examples)
        if len(earlier) < learning.MIN_EARLIER or len(later) < learning.MIN_LATER:
            return _too_little(workspace, examples)
        fitting = progress.add_task("Fitting", total=learning.PASSES)
        model = learning.fit(earlier, lambda: progress.advance(fitting))

    live = {tool.name: tool for box in all_latest(workspace.store) for tool in box.tools}
    offer = Offer(list(live.values())) if live else None
    before = learning.score(later, learned.in_use(workspace.home), offer)
    after = learning.score(later, model, offer)
    if not after.beats(before):
        verdict = "Not adopted: it is not clearly better than the model in use."
    elif dry_run:
        verdict = "It is better, and would be adopted without --dry-run."
    else:
        learned.adopt(workspace.home, learning.calibrated(model, later, offer))
        verdict = f"Adopted, from the next message on. {_UNDO} goes back."
    heading = f"Fitted on {len(earlier):,} earlier messages, scored on {len(later):,} later ones."
    columns = f"{'':8}{'used and predicted':>24}{'false alarms':>24}"
    return "\n".join([heading, columns, _row("in use", before), _row("new", after), verdict])


def _read(workspace: Workspace, progress: Progress) -> list[Example]:
    owners = workspace.settings().owners
    reading = progress.add_task("Reading history", total=None)
    latest: deque[Example] = deque(maxlen=learning.MAX_MESSAGES)
    for conversation in read_conversations(workspace.home):
        if _is_owners(conversation, owners):
            latest.extend(learning.examples_of(conversation))
    progress.update(reading, total=1, completed=1)
    return list(latest)


def _is_owners(conversation: Conversation, owners: Collection[str]) -> bool:
    """Guests and groups teach nothing, so that `forget` has one model to erase, for one person."""
    platform, session = conversation.platform, conversation.session
    if platform in LOCAL_PLATFORMS:
        return True
    chat_id, claimed = session.get("chat_id") or "", session.get("chat_type") or ""
    direct = true_chat_type(platform, chat_id, claimed) == "dm"
    return direct and f"{platform}:{session.get('user_id')}" in owners


def _too_little(workspace: Workspace, examples: Sequence[Example]) -> str:
    conversations = len({example.conversation for example in examples})
    return (
        f"Too little history in {workspace.home / 'state.db'} (messages: {len(examples)},"
        f" conversations: {conversations}). Training needs {learning.MIN_EARLIER} messages to fit"
        f" on and {learning.MIN_LATER} in later conversations to score on. It reads local"
        " conversations and the direct chats of `owners`. Nothing was changed."
    )


def _row(name: str, score: Score) -> str:
    found, alarms = _part(score.found, score.used), _part(score.false_alarms, score.toolless)
    return f"{name:8}{found:>24}{alarms:>24}"


def _part(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.0%})" if total else "no cases"
