"""`tick`: print the alerts that are due, and nothing otherwise."""

import argparse
import json
import time

from ..hermes import cron
from ..hermes.launcher import MESSAGE_PREFIX
from ..proactive.alerts import Audience, Delivery
from ..sources.gathering import Sources
from ..speaker import LOCAL
from ..text.safe import describe_error
from ..tick import TICK_ERROR, local_audience, tick
from ..workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An alert that is printed here counts as sent."
    parser.add_argument("--scheduled", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace, workspace: Workspace) -> int:
    sources = Sources(workspace)
    try:
        if args.scheduled:
            _run_for_job(workspace, sources)
        elif message := tick(workspace, sources, local_audience(workspace), time.time()):
            print(message)
    finally:
        sources.close()
    return 0


def audience_of(workspace: Workspace, deliver: str) -> Audience:
    """Worked out on every tick, since a job's target and a home channel can be changed."""
    if deliver == cron.NOWHERE:
        return local_audience(workspace)
    chats, owners = cron.chats_of(deliver), workspace.settings().owners
    readers = {cron.owner_of(chat, workspace.home, owners) for chat in chats}
    if len(readers) != 1 or "" in readers:
        return Audience("", "")
    owner = readers.pop()
    also = LOCAL if local_audience(workspace).also == owner else ""
    return Audience(owner, ":".join(chats[0]), also)


def _run_for_job(workspace: Workspace, sources: Sources) -> None:
    # With a second job, as from a copied entry, the output could go to either one's chat.
    jobs = cron.jobs()
    deliver = ",".join(dict.fromkeys(cron.target_of(job) for job in jobs))
    delivery = Delivery(last_one_failed=any(job.get("last_delivery_error") for job in jobs))
    try:
        message = tick(workspace, sources, audience_of(workspace, deliver), time.time(), delivery)
    except Exception as error:
        workspace.store.add_event(TICK_ERROR, describe_error(error))
        raise
    if message:
        print(f"\n{MESSAGE_PREFIX}{json.dumps(message)}")
