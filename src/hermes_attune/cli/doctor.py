"""`doctor`: check the settings, the host and each feature."""

import argparse
import sys
from collections.abc import Iterable
from functools import partial
from importlib import import_module

from .. import __version__
from ..actions.checks import Check
from ..actions.doctor import Stage, examine
from ..services.profile import Profile

_COMMAND_BY_STAGE = {
    "sources": "sources",
    "routing": "report",
    "learned router": "train",
    "proactive": "proactive",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wire",
        action="store_true",
        help="also send a probe through Hermes, with your plugins, to a loopback model",
    )


def run(args: argparse.Namespace, profile: Profile) -> int:
    features = {stage: partial(_of_command, name) for stage, name in _COMMAND_BY_STAGE.items()}
    print(f"hermes-attune {__version__}, home {profile.home}")
    failed = []
    for check in examine(profile, features, probe=args.wire):
        print(f"{check.status:5} {check.stage}: {check.detail}", flush=True)
        if check.status == "fail":
            failed.append(check.stage)
    if failed:
        print(f"Failed: {', '.join(dict.fromkeys(failed))}", file=sys.stderr)
    return 1 if failed else 0


def _of_command(name: str, profile: Profile) -> Iterable[Check]:
    stage: Stage = import_module(f".{name}", __package__).doctor_checks
    return stage(profile)
