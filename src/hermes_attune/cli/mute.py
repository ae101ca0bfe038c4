"""`mute`, for the local user."""

import argparse

from ..speaker import LOCAL_SPEAKER
from ..workspace import Workspace
from . import slash


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "This is for the local user. In a chat, send /attune mute."


def run(args: argparse.Namespace, workspace: Workspace) -> int:
    print(slash.mute(workspace, LOCAL_SPEAKER, ""))
    return 0
