"""`explain`: what would be added to a message, and why."""

import argparse
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..actions.why import describe_causes
from ..core.briefing import Briefing
from ..core.calls import ToolCall
from ..core.turn import Turn
from ..engine.checks import check_call
from ..engine.prepare import Engine
from ..formats.calls import read_call
from ..formats.messages import text_of
from ..formats.transcript import Transcript
from ..services.profile import Profile
from ..services.state import TurnState
from ..store import DryStore
from ..text.files import read_text
from ..text.rows import Row, json_rows, read_history
from ..text.safe import from_argument
from .errors import CommandError

MAX_INPUT_MB = 200
_NO_ROUTE: dict[str, object] = {"category": None, "confidence": 0.0, "toolsets": [], "tools": []}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", type=from_argument, metavar="TEXT", help="the message")
    parser.add_argument(
        "--jsonl",
        metavar="FILE",
        help='read {"text": …, "history": […]} lines; - is standard input',
    )
    parser.add_argument("--tools", metavar="FILE", help="rank the tools in this JSON Lines file")
    parser.add_argument(
        "--live", action="store_true", help="resolve markers and call remote sources too"
    )


def run(args: argparse.Namespace, profile: Profile) -> int:
    if bool(args.text) == bool(args.jsonl):
        raise CommandError("give either a message or --jsonl FILE")
    # Lines of a file are judged alone, whatever this user has muted or marked wrong.
    dry = DryStore(None if args.jsonl else profile.store.path)
    engine = Engine(profile if args.live else replace(profile, store=dry), turns_store=dry)
    explainer = _Explainer(engine, args.live, args.tools)
    try:
        if args.jsonl:
            text = read_text(args.jsonl, max_mb=MAX_INPUT_MB, errors="surrogateescape")
            rows, errors = json_rows(text), 0
            for row in rows:
                print(json.dumps(answer := explainer.answer_line(row)))
                errors += "error" in answer
            if rows and errors == len(rows):
                raise CommandError('no line could be read; give one {"text": …} object a line')
        else:
            print(_describe(explainer.start(" ".join(args.text), [], "explain").briefing))
    finally:
        explainer.engine.close()
    return 0


class _Explainer:
    def __init__(self, engine: Engine, live: bool, tools_file: str | None) -> None:
        self.engine = engine
        self._live = live
        self._catalog = None
        if tools_file:
            from ..routing.predict.explanation import read_catalog

            self._catalog = read_catalog(tools_file)

    def start(self, text: str, history: list[dict[str, Any]], session_id: str) -> TurnState:
        turn = Turn(text, history=history, session_id=session_id, cwd=str(Path.cwd()))
        state = self.engine.start(turn, live=self._live)
        if state.briefing.route and self._catalog is None:
            return state
        from ..routing.predict.explanation import explain_route

        route = explain_route(text, Transcript(history), self.engine.profile, self._catalog)
        state.briefing = replace(state.briefing, route=route)
        return state

    def answer_line(self, row: Row) -> dict[str, Any]:
        try:
            text, history = _parse(row)
            call = _call_in(row)
        except ValueError as error:
            return {"error": f"line {row.line}: {error}"}
        state = self.start(text, history, f"explain-{row.line}")
        briefing = state.briefing
        return {
            "signals": _rounded(briefing.signals),
            "topics": _rounded(briefing.topics),
            "markers": [
                {"kind": each["kind"], "query": each["query"]} for each in briefing.markers
            ],
            "route": {name: briefing.route.get(name, empty) for name, empty in _NO_ROUTE.items()},
            "note": briefing.note,
            "pushback": _rounded(briefing.pushback),
            "rules": list(briefing.rules),
            **({"held": _holding_rule(state, call)} if call else {}),
        }


def _parse(row: Row) -> tuple[str, list[dict[str, Any]]]:
    fields = row.fields
    if not isinstance(fields.get("text"), str | list):
        raise ValueError('needs an object with a "text" string')
    return text_of(fields["text"]), read_history(fields.get("history"))


def _call_in(row: Row) -> ToolCall | None:
    call = read_call(row.fields.get("call"))
    if call is None and row.fields.get("call"):
        raise ValueError('"call" must be a {"name", "arguments"} object')
    return call


def _holding_rule(state: TurnState, call: ToolCall) -> str | None:
    state.turn = replace(state.turn, cwd="")  # the files and the branch here are not the line's
    hold = check_call(state, call)
    return hold.reason if hold else None


def _rounded(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: round(score, 3) for name, score in scores.items()}


def _describe(briefing: Briefing) -> str:
    lines = [briefing.note or "Nothing would be added.", ""]
    lines += describe_causes(vars(briefing))
    lines += [f'marker: {each["kind"]} "{each["query"]}"' for each in briefing.markers]
    lines += [f'rule: {each["scope"]} "{each["quote"]}"' for each in briefing.rules]
    lines += [f"receipt: {receipt}" for receipt in briefing.receipts]
    if toolsets := briefing.route.get("toolsets"):
        lines.append(f"likely toolsets: {', '.join(toolsets)} ({briefing.route['confidence']:.2f})")
    return "\n".join(lines).strip()
