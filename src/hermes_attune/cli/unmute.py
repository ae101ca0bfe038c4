"""`unmute`, for the local user."""

import argparse

from ..actions import slash
from ..core.speaker import LOCAL_SPEAKER
from ..services.profile import Profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "This is for the local user. In a chat, send /attune unmute."


def run(args: argparse.Namespace, profile: Profile) -> int:
    print(slash.unmute(profile, LOCAL_SPEAKER, ""))
    return 0
