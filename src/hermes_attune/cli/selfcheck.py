"""`selfcheck`: will markers resolve here, and through which model?"""

import argparse

from ..actions.selfcheck import stages
from ..services.profile import Profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Makes one real model call. Exits with 1, naming the stage, if one fails."


def run(args: argparse.Namespace, profile: Profile) -> int:
    for check in stages(profile):
        print(f"{check.status:5}{check.stage}: {check.detail}", flush=True)
        if check.status == "fail":
            print(f"Failed at the {check.stage} stage.")
            return 1
    return 0
