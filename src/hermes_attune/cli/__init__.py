"""`hermes attune …` and `hermes-attune …`. Each command is the module of its name."""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import argparse

    from ..services.profile import Profile

SUMMARY = "Inspect and configure what attune adds to each turn"
COMMANDS = {
    "explain": "show what would be added to a message, and why",
    "why": "show the last turn's note and its causes",
    "rules": "list, add, drop or rescope your rules",
    "mute": "add nothing to your messages",
    "unmute": "undo mute",
    "forget": "erase what is stored",
    "set": "check and save one setting",
    "setup": "choose the owner, time zone and sources",
    "sources": "list the context sources, or try one",
    "selfcheck": "check that {{markers}} resolve",
    "eval": "score the detector on labelled messages",
    "route": "predict the toolsets that a message needs",
    "train": "fit the router to this install's history",
    "report": "show router misses, and tokens saved or lost",
    "proactive": "turn scheduled alerts on or off",
    "tick": "print the alerts that are due",
    "doctor": "check the settings, the host and each feature",
    "uninstall": "remove attune's data, settings and jobs",
}
_LISTING = "commands:\n" + "\n".join(f"  {name:11}{text}" for name, text in COMMANDS.items())


def main() -> None:
    def profile() -> "Profile":
        from ..hermes.profiles import standalone_profile

        return standalone_profile()

    raise SystemExit(run(sys.argv[1:], "hermes-attune", profile))


def add_passthrough(parser: "argparse.ArgumentParser") -> None:
    """Let Hermes' parser hand over the arguments whole, so that it imports no command."""
    import argparse

    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = _LISTING
    parser.add_argument("attune_arguments", nargs=argparse.REMAINDER, metavar="COMMAND")


def run(arguments: Sequence[str], program: str, open_profile: Callable[[], "Profile"]) -> int:
    import argparse

    from .. import __version__
    from .errors import reporting_errors

    parser = argparse.ArgumentParser(prog=program, description=SUMMARY)
    add_passthrough(parser)
    parser.add_argument("--version", action="version", version=f"hermes-attune {__version__}")
    if not arguments:
        parser.print_help()
        return 0
    name = arguments[0]
    if name not in COMMANDS:
        from ..settings.fields import suggest

        parser.parse_args([name])  # answers --help and --version
        parser.error(f"no command {name!r}; {suggest(name, COMMANDS)}")
    command = import_module(f".{name}", __name__)
    parser = argparse.ArgumentParser(prog=f"{program} {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    args = parser.parse_args(arguments[1:])
    return reporting_errors(f"{program} {name}", lambda: command.run(args, open_profile()))
