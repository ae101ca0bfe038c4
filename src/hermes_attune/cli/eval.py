"""`eval`: score the detector on labelled messages."""

import argparse

from ..core.labels import PUSHBACK
from ..formats.transcript import Transcript
from ..formats.wrappers import unwrap
from ..services.profile import Profile
from ..settings.patterns import first_match
from ..settings.signals import SignalSettings
from ..signals import detector
from ..signals.accuracy import Counts, Tally
from ..signals.labelled_file import MAX_MB, Labelled, read_labelled
from ..signals.pushback import read_pushback
from ..text.own_words import own_words
from ..text.safe import quote_safe

_QUOTED_CHARS = 80


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help=f"JSON Lines or CSV with text and labels, up to {MAX_MB} MB; - is standard input",
    )
    parser.add_argument("--mistakes", action="store_true", help="list each message it got wrong")


def run(args: argparse.Namespace, profile: Profile) -> int:
    settings = profile.settings().signals
    states = [name for name in (*detector.STATES, *settings.custom) if name not in PUSHBACK]
    tally = Tally()
    messages = read_labelled(args.file, [*states, *PUSHBACK])
    # A file that names no push-back was not labelled for it, and likewise for states.
    named = {label for message in messages for label in message.labels}
    groups = [group for group in (states, PUSHBACK) if not named or named.intersection(group)]
    states = list(dict.fromkeys(name for group in groups for name in group))
    if empty := [message.line for message in messages if not message.text.strip()]:
        print(f"Left out, as their text is empty: {len(empty)} rows, from line {empty[0]} on.")
        messages = [message for message in messages if message.text.strip()]
    for message in messages:
        fired, judged = _fired(message, settings), message.judged.intersection(states)
        tally.add(message.labels, fired, judged)
        if args.mistakes and (wrong := (fired ^ message.labels) & judged):
            what = ", ".join(f"{'false' if n in fired else 'missed'} {n}" for n in sorted(wrong))
            print(f"line {message.line}: {what}: {quote_safe(message.text, _QUOTED_CHARS)}")
    print(_report(tally, states, len(messages)))
    return 0


def _fired(message: Labelled, settings: SignalSettings) -> set[str]:
    """What a new user would get: nobody's habits or `/attune wrong` marks are applied."""
    typed = unwrap(message.text) or ""
    words = own_words(typed)
    own = {n for n, state in settings.custom.items() if first_match(state.patterns, words)}
    pushback = read_pushback(typed, words, Transcript(message.history)).pushback
    return {*own, *detector.read(words).states, *pushback}


def _report(tally: Tally, states: list[str], total: int) -> str:
    width = max(map(len, states))
    lines = [f"{'state':{width}}  labelled  precision  recall    F1  95% interval"]
    rows = [(state, tally.by_label[state]) for state in states] + [("all", tally.micro)]
    lines += [f"{name:{width}}  {_cells(counts)}".rstrip() for name, counts in rows]
    summary = f"Messages: {total}. Macro F1: {_figure(tally.macro_f1)}."
    if calm := tally.calm.total():
        fired = tally.calm[True]
        summary += f" Calm messages that fired: {fired} of {calm} ({fired / calm:.1%})."
    return "\n".join([*lines, "", summary])


def _cells(counts: Counts) -> str:
    interval = "" if counts.f1 is None else "{:.2f}-{:.2f}".format(*counts.f1_interval)
    precision, recall, f1 = map(_figure, (counts.precision, counts.recall, counts.f1))
    return f"{counts.positives:8}  {precision:>9}  {recall:>6}  {f1:>4}  {interval}"


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"
