"""Routing's part of the note: a hint, or the manuals of the tools that a message will need."""

from ..briefing import Contribution, Item, Priority
from ..moment import Moment
from . import plan as plans
from . import toolbox as toolboxes
from .additions import HINT, find_additions
from .folding import is_plain_name
from .plan import Plan
from .prediction import Prediction, predict
from .toolbox import Toolbox
from .toolsets import TOOLSETS

MAX_HINTED = 4


def advise(moment: Moment) -> Contribution:
    turn, settings, store = moment.turn, moment.settings.routing, moment.store
    plan = plans.load(store, turn.session_id) if settings.mode == "narrow" else None
    toolbox = toolboxes.load(store, plan.toolbox) if plan else None
    toolbox = toolbox or toolboxes.latest(store, turn.platform)
    tools = toolbox.tools if toolbox else ()
    prediction = predict(moment.typed, turn.history, home=moment.host.home, tools=tools)
    advice = Contribution(details={"route": describe(prediction)})
    if plans.expects_a_tool(prediction, settings):
        if settings.mode == "hint":
            advice.items += _hint(moment, prediction, toolbox)
        elif plan and toolbox:
            advice.items += _manuals(moment, prediction, plan, toolbox)
    return advice


def describe(prediction: Prediction) -> dict[str, object]:
    return {
        "category": next(iter(prediction.toolsets), None),
        "confidence": round(prediction.confidence, 3),
        "toolsets": list(prediction.toolsets),
        "tools": list(prediction.tools),
    }


def _hint(moment: Moment, prediction: Prediction, toolbox: Toolbox | None) -> list[Item]:
    if toolbox:
        names = plans.expected_tools(prediction, toolbox, moment.settings.routing)
    else:  # no request has been seen yet
        names = [name for each in plans.likely_toolsets(prediction) for name in TOOLSETS[each]]
    rank = {name: position for position, name in enumerate(prediction.tools)}
    best = sorted(names, key=lambda name: rank.get(name, len(rank)))[:MAX_HINTED]
    line = f"{HINT}{', '.join(best)}."
    # A plugin chooses its tool's name, and a name must not be able to close the note.
    if not best or not all(map(is_plain_name, best)) or moment.already_sent(line):
        return []
    return [Item("tool hint", line, Priority.HINT)]


def _manuals(moment: Moment, prediction: Prediction, plan: Plan, toolbox: Toolbox) -> list[Item]:
    folds = plan.folds(toolbox)
    expected = plans.expected_tools(prediction, toolbox, moment.settings.routing)
    wanted = [folds[name].manual for name in expected if name in folds]
    if not wanted:
        return []
    found = find_additions([each for each in moment.turn.history if each.get("role") != "user"])
    for note in moment.notes:
        found.read_note(note)
    return [
        Item(f"manual of {manual.tool}", manual.for_note, Priority.HINT, budgeted=False)
        for manual in wanted
        if not found.has(manual)
    ]
