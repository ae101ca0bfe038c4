"""`report`: the router's misses, the tokens saved or lost, and the mode to use."""

import argparse
import functools
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict

from ..actions.checks import Check
from ..formats.state_db import read_conversations
from ..routing.cost import ledger
from ..routing.cost.ledger import Summary
from ..routing.cost.pricing import CACHED_PRICE
from ..routing.cost.recommendation import recommend
from ..routing.cost.replay import MAX_CONVERSATIONS, Replay, replay
from ..routing.fold import toolbox
from ..services.profile import Profile
from ..settings import fields
from ..store.keys import DAY_S
from ..text.files import UnreadableFile
from .errors import CommandError
from .report_text import Report, as_text, count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--days",
        type=_checked(fields.integer(1, 3_650)),
        help="how far back to read the ledger (default: retention_days)",
    )
    parser.add_argument(
        "--cached-price",
        type=_checked(fields.number(0, 1)),
        default=CACHED_PRICE,
        metavar="SHARE",
        help="a cached token's price as a share of a plain one's (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace, profile: Profile) -> int:
    settings = profile.settings()
    days = args.days or settings.retention_days
    summary = _summary(profile, days, args.cached_price)
    if trouble := profile.store.last_error:
        raise CommandError(f"the ledger cannot be read: {trouble}")
    replayed, why_not = _replay(profile, summary, args.cached_price)
    advice = recommend(summary, replayed, settings.routing)
    report = Report(days, args.cached_price, settings.routing, summary, replayed, why_not, advice)
    print(json.dumps(_as_json(report), indent=2) if args.json else "\n".join(as_text(report)))
    return 0


def doctor_checks(profile: Profile) -> list[Check]:
    settings = profile.settings()
    mode = settings.routing.mode
    if mode == "off":
        return [Check("routing", "off", "turn it on with `hermes attune set routing.mode observe`")]
    if mode != "narrow":
        return [Check("routing", "ok", f"{mode}: the tool list is sent as it is")]
    summary = _summary(profile, settings.retention_days, CACHED_PRICE)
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


def _checked(parse: fields.Parser[float]) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            return parse(text, fields.KeyPath())
        except fields.Invalid as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def _summary(profile: Profile, days: int, cached_price: float) -> Summary:
    since = profile.store.clock() - days * DAY_S
    return ledger.summary(profile.store, since, cached_price=cached_price)


def _replay(profile: Profile, summary: Summary, cached_price: float) -> tuple[Replay | None, str]:
    @functools.cache
    def toolbox_of(platform: str) -> toolbox.Toolbox | None:
        from ..hermes.tool_list import tool_entries

        if seen := toolbox.latest(profile.store, platform):
            return seen
        if entries := tool_entries(platform):
            return toolbox.Toolbox.of(entries)
        return None if platform == "cli" else toolbox_of("cli")

    home = profile.home
    try:
        past = list(read_conversations(home, limit=MAX_CONVERSATIONS))
    except UnreadableFile as error:
        return None, str(error)
    past = [each for each in past if each.session_id not in summary.folded_sessions]
    if not past:
        return None, "Hermes' history has no unfolded conversation"
    result = replay(past, toolbox_of, profile.settings().routing, home, cached_price)
    if not result.conversations:
        return None, "the tool list is not known yet; send Hermes one message, then run this again"
    return result, ""


def _as_json(report: Report) -> dict[str, object]:
    summary, replayed = report.ledger, report.replay
    return {
        "mode": report.settings.mode,
        "days": report.days,
        "usage": asdict(summary.usage),
        "misses": list(map(asdict, summary.misses)),
        "estimated_saving": asdict(summary.saving),
        "estimated_replay": asdict(replayed) if replayed else None,
        "recommendation": asdict(report.advice),
    }
