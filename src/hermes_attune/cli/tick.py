"""`tick`: print the alerts and the brief that are due, and nothing otherwise."""

import argparse
import json

from ..actions.proactive import tick_by_hand, tick_for_job
from ..hermes.launcher import MESSAGE_PREFIX
from ..services.profile import Profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "What is printed here counts as sent."
    parser.add_argument("--scheduled", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace, profile: Profile) -> int:
    if message := tick_for_job(profile) if args.scheduled else tick_by_hand(profile):
        print(f"\n{MESSAGE_PREFIX}{json.dumps(message)}" if args.scheduled else message)
    return 0
