"""`tick`: print the alerts that are due, and nothing otherwise."""

import argparse
import json
import time

from ..core.speaker import LOCAL
from ..engine.tick import TICK_ERROR, local_audience, tick
from ..hermes import cron
from ..hermes.launcher import MESSAGE_PREFIX
from ..proactive.alerts import Audience, Delivery
from ..services.profile import Profile
from ..sources.gathering import Sources
from ..text.safe import describe_error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An alert that is printed here counts as sent."
    parser.add_argument("--scheduled", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace, profile: Profile) -> int:
    sources = Sources(profile)
    try:
        if args.scheduled:
            _run_for_job(profile, sources)
        elif message := tick(profile, sources, local_audience(profile), time.time()):
            print(message)
    finally:
        sources.close()
    return 0


def audience_of(profile: Profile, deliver: str) -> Audience:
    """Worked out on every tick, since a job's target and a home channel can be changed."""
    if deliver == cron.NOWHERE:
        return local_audience(profile)
    chats, owners = cron.chats_of(deliver), profile.settings().owners
    readers = {cron.owner_of(chat, profile.home, owners) for chat in chats}
    if len(readers) != 1 or "" in readers:
        return Audience("", "")
    owner = readers.pop()
    also = LOCAL if local_audience(profile).also == owner else ""
    return Audience(owner, ":".join(chats[0]), also)


def _run_for_job(profile: Profile, sources: Sources) -> None:
    # With a second job, as from a copied entry, the output could go to either one's chat.
    jobs = cron.jobs()
    deliver = ",".join(dict.fromkeys(cron.target_of(job) for job in jobs))
    delivery = Delivery(last_one_failed=any(job.get("last_delivery_error") for job in jobs))
    try:
        message = tick(profile, sources, audience_of(profile, deliver), time.time(), delivery)
    except Exception as error:
        profile.store.add_event(TICK_ERROR, describe_error(error))
        raise
    if message:
        print(f"\n{MESSAGE_PREFIX}{json.dumps(message)}")
