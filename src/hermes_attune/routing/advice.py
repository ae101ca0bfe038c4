"""Routing's part of the note: a hint, or the manuals of the tools that a message will need."""

from ..core.briefing import Contribution, Item, Priority, Route
from ..formats.toolsets import TOOLSETS
from ..services.context import TurnContext
from .fold import plan as plans
from .fold import toolbox as toolboxes
from .fold.folding import is_plain_name
from .fold.manuals import HINT, additions_in
from .fold.plan import Plan
from .fold.toolbox import Toolbox
from .predict.prediction import Prediction, predict

MAX_HINTED = 4


def advise(context: TurnContext) -> Contribution:
    turn, settings, store = context.turn, context.settings.routing, context.store
    plan = plans.load(store, turn.session_id) if settings.mode == "narrow" else None
    toolbox = toolboxes.load(store, plan.toolbox) if plan else None
    toolbox = toolbox or toolboxes.latest(store, turn.platform)
    if not toolbox and settings.mode == "hint" and (entries := context.host.tool_entries()):
        toolbox = toolboxes.recognise(entries)
    tools = toolbox.tools if toolbox else ()
    prediction = predict(context.typed, context.transcript, home=context.host.home, tools=tools)
    advice = Contribution(route=describe(prediction))
    if plans.expects_a_tool(prediction, settings):
        if settings.mode == "hint" and "stop" not in context.signals.pushback:
            advice.items += _hint(context, prediction, toolbox)
        elif settings.mode != "hint" and plan and toolbox:
            advice.items += _manuals(context, prediction, plan, toolbox)
    return advice


def describe(prediction: Prediction) -> Route:
    return {
        "category": next(iter(prediction.toolsets), None),
        "confidence": round(prediction.confidence, 3),
        "toolsets": list(prediction.toolsets),
        "tools": list(prediction.tools),
    }


def _hint(context: TurnContext, prediction: Prediction, toolbox: Toolbox | None) -> list[Item]:
    if toolbox:
        names = plans.expected_tools(prediction, toolbox, context.settings.routing)
    else:  # a program that uses the library has not said which tools it has
        names = [name for each in plans.likely_toolsets(prediction) for name in TOOLSETS[each]]
    rank = {name: position for position, name in enumerate(prediction.tools)}
    best = sorted(names, key=lambda name: rank.get(name, len(rank)))[:MAX_HINTED]
    line = f"{HINT}{', '.join(best)}."
    # A plugin chooses its tool's name, and a name must not be able to close the note.
    if not best or not all(map(is_plain_name, best)) or context.transcript.notes.have(line):
        return []
    return [Item("tool hint", line, Priority.HINT)]


def _manuals(
    context: TurnContext, prediction: Prediction, plan: Plan, toolbox: Toolbox
) -> list[Item]:
    folds = plan.folds(toolbox)
    expected = plans.expected_tools(prediction, toolbox, context.settings.routing)
    wanted = [folds[name].manual for name in expected if name in folds]
    if not wanted:
        return []
    found = additions_in(context.transcript)
    return [
        Item(f"manual of {manual.tool}", manual.for_note, Priority.HINT, budgeted=False)
        for manual in wanted
        if not found.has(manual)
    ]
