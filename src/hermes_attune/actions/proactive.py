"""The scheduled job and offers: turning them on or off, running a tick, and how they are doing."""

import time
from contextlib import closing

from ..core.speaker import ids_of
from ..engine.tick import TICK_ERROR, local_audience, tick
from ..hermes import cron
from ..hermes.launcher import ERROR_LOG
from ..proactive import desktop
from ..proactive.alerts import Audience, Delivery
from ..services.profile import Profile, data_dir
from ..settings.editing import SettingRefused
from ..sources.gathering import Sources
from ..text.safe import describe_error, quote_safe, without_secrets
from .checks import Check
from .settings import save

TARGETS = "a platform such as telegram (its home channel), telegram:CHAT_ID, or local"
_RECENT_S = 86_400


def turn_on(profile: Profile, deliver: str | None) -> None:
    """Raises SettingRefused or CronUnavailable, as `turn_off` does."""
    if deliver is not None:
        deliver = checked_target(deliver)
    elif jobs := cron.jobs():
        deliver = cron.target_of(jobs[0])
    elif profile.settings().proactive.desktop:
        deliver = cron.NOWHERE
    if deliver:
        cron.register(profile.home, deliver)
    save(profile, {"proactive.enabled": True})


def turn_off(profile: Profile) -> None:
    cron.unregister(profile.home)
    brief = {"proactive.brief": False} if profile.settings().proactive.brief else {}
    save(profile, {"proactive.enabled": False, **brief})


def doctor_checks(profile: Profile) -> list[Check]:
    settings, jobs = profile.settings().proactive, cron.jobs()
    if not (settings.enabled or settings.brief):
        off = Check("proactive", "off", "off; `hermes attune proactive on` turns it on")
        idle = Check("alerts", "warn", "the job still runs; `hermes attune proactive off` ends it")
        return [off, idle] if jobs else [off]
    checks = [Check("proactive", "ok", "offers inside a turn are on")] if settings.enabled else []
    if settings.brief:
        checks.append(Check("brief", "ok" if jobs else "warn", f"due at {settings.brief:%H:%M}"))
    if jobs:
        checks += _job_checks(profile, jobs[0])
    else:
        fix = "`hermes attune proactive on --deliver TARGET` schedules them"
        checks.append(Check("alerts", "off", f"not scheduled; {fix}"))
    if settings.desktop:
        try:
            desktop.notifier()
        except desktop.NoDesktop as error:
            checks.append(Check("desktop", "warn", str(error)))
    if error_text := _latest_error(profile):
        checks.append(Check("alerts", "warn", f"a tick failed in the last day: {error_text}"))
    return checks


def checked_target(written: str) -> str:
    targets = []
    for part in written.split(","):
        platform, colon, chat = (piece.strip() for piece in part.partition(":"))
        platform = platform.lower()
        known = platform in (cron.NOWHERE, "all") or (platform and cron.is_platform(platform))
        if not known or (colon and not chat):
            raise SettingRefused(f'cannot deliver to "{quote_safe(part, 60)}"; use {TARGETS}')
        targets.append(f"{platform}{colon}{chat}")
    return ",".join(targets)


def _job_checks(profile: Profile, job: cron.Job) -> list[Check]:
    deliver = cron.target_of(job)
    if not (profile.home / "scripts" / cron.SCRIPT).is_file():
        return [Check("alerts", "fail", "the job's script is gone; run `proactive on` again")]
    warnings = []
    if not job.get("enabled", True):
        warnings.append("the job is paused; run `proactive on` again")
    if not cron.gateway_runs():
        warnings.append("no gateway is running, so none is sent; start one with `hermes gateway`")
    if deliver == cron.NOWHERE:
        if not profile.settings().proactive.desktop:
            warnings.append("they reach only Hermes' cron output; set proactive.desktop to true")
    elif not cron.chats_of(deliver):
        warnings.append(f"{deliver} has no home channel; send /sethome there, or give its chat id")
    elif not audience_of(profile, deliver).person:
        warnings.append(
            f"{deliver} is not known to be one owner's one-to-one chat, so private alerts are not "
            "sent, nor the brief; add yourself to `owners`, and write to Hermes in that chat once"
        )
    if failure := job.get("last_delivery_error"):
        warnings.append(f"the last was not delivered: {quote_safe(without_secrets(str(failure)))}")
    scheduled = Check("alerts", "ok", f"checked {cron.SCHEDULE}, and sent to {deliver}")
    return [scheduled, *(Check("alerts", "warn", warning) for warning in warnings)]


def _latest_error(profile: Profile) -> str:
    since = time.time() - _RECENT_S
    if events := profile.store.events(TICK_ERROR, since=since):
        return str(events[-1].data)
    log = data_dir(profile.home) / ERROR_LOG
    if not log.is_file() or log.stat().st_mtime < since:
        return ""
    last_line = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    return quote_safe(without_secrets(last_line.partition(" ")[2]))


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
