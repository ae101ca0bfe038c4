"""`proactive`: turn offers and scheduled alerts on or off."""

import argparse

from ..actions.proactive import TARGETS, doctor_checks, turn_off, turn_on
from ..hermes.cron import CronUnavailable
from ..services.profile import Profile
from ..settings.editing import SettingRefused
from .errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("switch", nargs="?", choices=("on", "off"), help="omit it to see the state")
    parser.add_argument("--deliver", metavar="TARGET", help=f"where alerts go: {TARGETS}")


def run(args: argparse.Namespace, profile: Profile) -> int:
    if args.deliver is not None and args.switch != "on":
        raise CommandError("--deliver goes with `proactive on`")
    try:
        if args.switch == "on":
            turn_on(profile, args.deliver)
        elif args.switch == "off":
            turn_off(profile)
    except (CronUnavailable, SettingRefused) as error:
        raise CommandError(str(error)) from None
    for check in doctor_checks(profile):
        warning = "warning: " if check.status in ("warn", "fail") else ""
        print(f"{warning}{check.stage}: {check.detail}")
    return 0
