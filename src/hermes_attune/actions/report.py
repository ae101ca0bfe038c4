"""What routing saved or would save, and the mode to use: for `report`, `doctor` and the tab."""

import functools
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..formats.state_db import read_conversations
from ..hermes.prices import tariffs_of
from ..hermes.tools import tool_entries
from ..routing.cost import ledger
from ..routing.cost.ledger import Summary
from ..routing.cost.replay import MAX_CONVERSATIONS, Replay, replay
from ..routing.fold import toolbox
from ..services.profile import Profile
from ..settings import fields
from ..settings.routing import RoutingSettings
from ..store import StoreError
from ..store.keys import DAY_S
from ..text.files import UnreadableFile
from ..text.phrases import count
from .checks import Check

MIN_CONVERSATIONS = 5
MIN_SHARE = 0.03
"""A smaller saving is within the estimate's error, and not worth the wait for held calls."""
MIN_EXTRA_SHARE = 0.01
"""What `fold` must add for a change from the more careful `full_surface`."""


def report(profile: Profile, days: int = 0, cached_price: float | None = None) -> dict[str, Any]:
    """What `report --json` prints. Raises StoreError."""
    settings, days = profile.settings().routing, days or profile.settings().retention_days
    summary = summary_of(profile, days, cached_price)
    if trouble := profile.store.last_error:
        raise StoreError(f"the ledger cannot be read: {trouble}")
    replayed, why_not = _replay(profile, summary, cached_price)
    mode, fallback, reason = _recommend(summary, replayed, settings)
    changes = {"mode": mode} if mode != settings.mode else {}
    if mode == "narrow" and fallback != settings.fallback:
        changes["fallback"] = fallback
    advice = {"mode": mode, "fallback": fallback, "reason": reason, "changes": changes}
    unpriced = summary.unpriced_models.union(replayed.unpriced_models if replayed else ())
    return {
        "mode": settings.mode,
        "fallback": settings.fallback,
        "days": days,
        "usage": asdict(summary.usage),
        "misses": list(map(asdict, summary.misses)),
        "estimated_saving": asdict(summary.saving),
        "folding_is_losing": summary.folding_net_tokens < 0,
        "by_day": list(map(asdict, summary.days)),
        "estimated_replay": asdict(replayed) if replayed else None,
        "why_no_replay": why_not,
        "unpriced_models": sorted(name or "an unnamed model" for name in unpriced),
        "recommendation": advice,
    }


def summary_of(profile: Profile, days: int, cached_price: float | None = None) -> Summary:
    store, pinned = profile.store, profile.settings().routing.pinned
    lists = toolbox.all_latest(store)

    @functools.cache
    def folds(tool: str) -> bool:
        listed = [each.listed_name(tool) in each.folds_except(pinned) for each in lists]
        return any(listed) if lists else not toolbox.is_core(tool)

    tariffs = tariffs_of(profile.home, cached_price)
    return ledger.summary(store, store.clock() - days * DAY_S, tariffs, folds)


def _replay(
    profile: Profile, summary: Summary, cached_price: float | None
) -> tuple[Replay | None, str]:
    @functools.cache
    def toolbox_of(platform: str) -> toolbox.Toolbox | None:
        if seen := toolbox.latest(profile.store, platform):
            return seen
        if entries := tool_entries(platform):
            return toolbox.Toolbox.of(entries)
        return None if platform == "cli" else toolbox_of("cli")

    home, settings = profile.home, profile.settings().routing
    try:
        past = list(read_conversations(home, limit=MAX_CONVERSATIONS))
    except UnreadableFile as error:
        return None, str(error)
    past = [each for each in past if each.session_id not in summary.folded_sessions]
    if not past:
        return None, "Hermes' history has no unfolded conversation"
    if known := [(each, tools) for each in past if (tools := toolbox_of(each.platform))]:
        return replay(known, settings, home, tariffs_of(home, cached_price)), ""
    return None, "the tool list is not known yet; send Hermes one message, then try again"


def _recommend(
    summary: Summary, replay: Replay | None, settings: RoutingSettings
) -> tuple[str, str, str]:
    """Mode, fallback and reason. What folding did counts for more than what it might have done."""
    tried = len(summary.folded_sessions) >= MIN_CONVERSATIONS
    outcomes = replay.outcomes if replay and replay.conversations >= MIN_CONVERSATIONS else ()
    if summary.folding_net_tokens < 0 and (tried or not outcomes):
        return "observe", "full_surface", "folding has cost more than it saved"
    margin = 0 if settings.fallback == "fold" else MIN_EXTRA_SHARE
    best = outcomes[outcomes[1].share - outcomes[0].share >= margin] if outcomes else None
    if tried and summary.folding_net_tokens > 0:
        fallback = "fold" if best and best.fallback == "fold" else settings.fallback
        return "narrow", fallback, "folding is saving tokens"
    if best is None:
        reason = f"a recommendation needs {MIN_CONVERSATIONS} conversations"
        return settings.mode, settings.fallback, reason
    if best.share >= MIN_SHARE:
        return "narrow", best.fallback, f"folding would save about {best.share:.0%} of input cost"
    return "observe", "full_surface", f"folding would save less than {MIN_SHARE:.0%} of input cost"


def doctor_checks(profile: Profile) -> list[Check]:
    settings = profile.settings()
    mode = settings.routing.mode
    if mode == "off":
        return [Check("routing", "off", "turn it on with `hermes attune set routing.mode observe`")]
    if mode != "narrow":
        return [Check("routing", "ok", f"{mode}: the tool list is sent as it is")]
    summary = summary_of(profile, settings.retention_days)
    net, where = summary.folding_net_tokens, count(len(summary.folded_sessions), "conversation")
    if net < 0:
        detail = (
            f"folding is losing: about {-net:,} tokens over {where}. See `hermes attune report`, "
            "or stop it with `hermes attune set routing.mode observe`"
        )
        return [Check("routing", "warn", detail), *_unknown_pins(profile)]
    detail = f"narrow: about {net:,} tokens saved over {where}"
    if not summary.folded_sessions:
        detail = "narrow: no conversation has been folded yet"
    return [Check("routing", "ok", detail), *_unknown_pins(profile)]


def _unknown_pins(profile: Profile) -> Iterator[Check]:
    seen = toolbox.all_latest(profile.store)
    names = sorted({tool.name for each in seen for tool in each.tools})
    for pin in profile.settings().routing.pinned:
        if seen and not any(each.has(pin) for each in seen):
            detail = f"{pin!r} is in no tool list seen so far; {fields.suggest(pin, names)}"
            yield Check("routing.pinned", "warn", detail)
