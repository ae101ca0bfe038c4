"""`why`: the last turn's exact note, and its causes."""

import argparse

from ..actions.why import describe_last_turn
from ..core.speaker import LOCAL_SPEAKER
from ..services.profile import Profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "This shows the local user's turns. In a chat, send /attune why."


def run(args: argparse.Namespace, profile: Profile) -> int:
    print(describe_last_turn(profile, LOCAL_SPEAKER))
    return 0
