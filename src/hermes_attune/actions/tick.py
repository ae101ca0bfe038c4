"""Running a tick, by hand or for Hermes' cron."""

import time
from contextlib import closing

from ..core.speaker import ids_of
from ..engine.tick import TICK_ERROR, local_audience, tick
from ..hermes import cron
from ..proactive.alerts import Audience, Delivery
from ..services.profile import Profile
from ..sources.gathering import Sources
from ..text.safe import describe_error


def tick_by_hand(profile: Profile) -> str:
    with closing(Sources(profile)) as sources:
        return tick(profile, sources, local_audience(profile), time.time())


def tick_for_job(profile: Profile) -> str:
    # With a second job, as from a copied entry, the output could go to either one's chat.
    jobs = cron.jobs()
    deliver = ",".join(dict.fromkeys(cron.target_of(job) for job in jobs))
    delivery = Delivery(last_one_failed=any(job.get("last_delivery_error") for job in jobs))
    with closing(Sources(profile)) as sources:
        try:
            return tick(profile, sources, audience_of(profile, deliver), time.time(), delivery)
        except Exception as error:
            profile.store.add_event(TICK_ERROR, describe_error(error))
            raise


def audience_of(profile: Profile, deliver: str) -> Audience:
    """Worked out on every tick, since a job's target and a home channel can be changed."""
    if deliver == cron.NOWHERE:
        return local_audience(profile)
    chats, owners = cron.chats_of(deliver), profile.settings().owners
    readers = {cron.owner_of(chat, profile.home, owners) for chat in chats}
    if len(readers) != 1 or "" in readers:
        return Audience("", "")
    owner, *also = ids_of(readers.pop(), owners)
    return Audience(owner, ":".join(chats[0]), *also)
