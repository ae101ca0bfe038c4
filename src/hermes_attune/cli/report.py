"""`report`: the money and tokens saved or lost, the router's misses, and the mode to use."""

import argparse
import json
from collections.abc import Callable, Iterator
from typing import Any

from ..actions.report import doctor_checks as doctor_checks
from ..actions.report import report
from ..services.profile import Profile
from ..settings import fields
from ..text.phrases import count
from ..text.safe import quote_safe

Fields = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--days",
        type=_checked(fields.integer(1, 3_650)),
        help="how far back to read the ledger (default: retention_days)",
    )
    parser.add_argument(
        "--cached-price",
        type=_checked(fields.number(0, 1)),
        metavar="SHARE",
        help="a cached token's price as a share of a plain one's (default: the model's own)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace, profile: Profile) -> int:
    found = report(profile, args.days, args.cached_price)
    parts = (_usage, _saving, _replay, _misses, _advice)
    text = "\n\n".join(filter(None, ("\n".join(part(found)) for part in parts)))
    print(json.dumps(found, indent=2) if args.json else text)
    return 0


def _checked(parse: fields.Parser[float]) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            return parse(text, fields.KeyPath())
        except fields.Invalid as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def _usage(found: Fields) -> Iterator[str]:
    usage, period = found["usage"], count(found["days"], "day")
    yield f"Routing mode: {found['mode']}, fallback: {found['fallback']}."
    yield "Savings are estimates, in tokens at the price of plain input and at Hermes' prices."
    if models := ", ".join(quote_safe(name, 80) for name in found["unpriced_models"]):
        yield f"The price of {models} is unknown, so it is left out of the dollar figures."
        yield "Its cached tokens count as --cached-price, or else 0.1."
    if not usage["requests"]:
        yield f"\nNo request was recorded in the last {period}."
        return
    requests = count(usage["requests"], "request")
    yield f"\nTokens in the last {period}, as the provider counted them ({requests}):"
    yield _figure("plain input", usage["input_tokens"], sign="")
    yield _figure("read from the cache", usage["cache_read_tokens"], sign="")
    yield _figure("written to the cache", usage["cache_write_tokens"], sign="")
    yield _figure("output", usage["output_tokens"], sign="")
    yield f"  {'cost':24} {_money(usage['cost_usd']):>13}"
    if uncounted := usage["requests_without_counts"]:
        yield f"  Left out, as the provider gave no counts: {count(uncounted, 'request')}."


def _saving(found: Fields) -> Iterator[str]:
    if not (saving := found["estimated_saving"])["conversations"]:
        return
    yield f"Effect of routing on {count(saving['conversations'], 'conversation')} (estimated):"
    yield _figure("shorter tool list", saving["folding_tokens"])
    yield _figure("manuals and hints", -saving["note_tokens"])
    yield _figure("held calls", -saving["held_call_tokens"])
    yield _figure("cache misses", -saving["lost_cache_tokens"])
    yield _net("net saved" if saving["net_tokens"] >= 0 else "net lost", saving, "their cost")
    yield _figure("net, ignoring prices", saving["unweighted_net_tokens"])
    if found["folding_is_losing"]:
        yield "  Folding is losing on this install."


def _replay(found: Fields) -> Iterator[str]:
    if not (replay := found["estimated_replay"]):
        yield f"No replay: {found['why_no_replay']}."
        return
    past = count(replay["conversations"], "earlier conversation")
    yield f"What narrow would have saved on {past} (estimated):"
    for each in replay["outcomes"]:
        extra = count(each["held_requests"], "extra request")
        yield _net(f"fallback: {each['fallback']}", each, f"input cost; {extra}")
    if often := replay["often_used"]:
        yield f"  Cheaper left whole, so worth adding to routing.pinned: {', '.join(often)}."


def _misses(found: Fields) -> Iterator[str]:
    if misses := found["misses"] or (found["estimated_replay"] or {}).get("misses", ()):
        yield "Router misses (turns that used a tool which can fold and was not predicted):"
    for each in misses:
        held = f", held {count(each['held'], 'time')}" if each["held"] else ""
        sample = f"{each['missed']} of {count(each['turns'], 'turn')}"
        yield f"  {quote_safe(each['toolset'], 40):24} {sample}{held}"


def _advice(found: Fields) -> Iterator[str]:
    advice = found["recommendation"]
    lead = "Recommended: mode {mode}, fallback {fallback}" if advice["changes"] else "No change"
    yield f"{lead.format(**advice)}; {advice['reason']}."
    yield from (f"  hermes attune set routing.{key} {to}" for key, to in advice["changes"].items())
    if advice["mode"] == "narrow":
        yield "Only conversations that begin under narrow are folded."


def _net(label: str, net: Fields, whole: str) -> str:
    detail = f"{net['share']:+.1%} of {whole}; {net['dearer_conversations']} dearer"
    return f"{_figure(label, net['net_tokens'])}  {_money(net['net_usd'])} ({detail})"


def _figure(label: str, tokens: int, sign: str = "+") -> str:
    return f"  {label:24} {tokens:>{sign}13,}"


def _money(usd: float | None) -> str:
    if usd is None:
        return "price unknown"
    return f"{'-' * (usd < 0)}${abs(usd):,.{4 if 0 < abs(usd) < 0.1 else 2}f}"
