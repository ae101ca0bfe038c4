"""The rules step of a turn: notice, keep, and send again what the model cannot see."""

from dataclasses import replace

from ..core.briefing import Contribution, Item, Priority
from ..core.speaker import SUBAGENT
from ..services.context import TurnContext
from ..text.own_words import HEAD_CHARS, own_words
from . import keeping, table, undoing, wording
from .active import ActiveRules, Inherited
from .noticing import Statement, statements_in
from .rule import Rule


def apply_rules(context: TurnContext) -> Contribution | None:
    active, inherited = context.state.part(ActiveRules), context.state.session.part(Inherited)
    if context.speaker.kind == SUBAGENT:
        if inherited.active:
            active.inherit(inherited.active)
        return _send(context, active, Contribution())
    typed = context.typed
    complete = len(typed) <= HEAD_CHARS and "`" not in typed and "://" not in typed
    active.words = context.words if complete else own_words(typed, whole=True)
    ledger = _Ledger(context)
    ledger.take(active.words, context.turn.text, context.turn.now, save=True)
    active.rules, inherited.active = keeping.not_overridden(tuple(ledger.rules)), active
    if ledger.remembers:
        undoing.remember_turn(context)
    if active.rules and context.transcript:
        active.reply = context.transcript[-1].reply
    return _send(context, active, ledger.result)


class _Ledger:
    """The speaker's rules in this conversation and folder, as each message changes them."""

    def __init__(self, context: TurnContext) -> None:
        self._context, self.result = context, Contribution()
        turn, speaker = context.turn, context.speaker
        self._stored = self._load()
        self.remembers = bool(self._stored)
        self.rules = keeping.in_folder(keeping.visible(self._stored, speaker), turn.cwd)
        # A program that calls the library need not have shown us the earlier turns.
        if not turn.turn_id and not speaker.shared:
            for each in context.transcript:
                self.take(own_words(each.typed, whole=True), each.text, each.at, save=False)

    def take(self, words: str, text: str, now: float, *, save: bool) -> None:
        turn, speaker = self._context.turn, self._context.speaker
        statements = statements_in(words)
        if not statements and not self.rules:
            return
        said = Rule("", said_at=now, session_id=turn.session_id)
        said = replace(said, said_in=undoing.message_id(turn.session_id, text))
        if not save and any(said.said_in in (each.said_in, each.ended_in) for each in self._stored):
            return
        self._end(keeping.released(words, self.rules), said, save)
        for statement in statements:
            if statement.takes_back:
                self._end(keeping.taken_back(statement, self.rules), said, save)
            elif save or statement.scope != "turn":
                new = replace(said, quote=table.masked(statement.quote))
                folder = "" if statement.everywhere else turn.cwd
                self._add(keeping.placed(new, statement.scope, speaker, folder), statement, save)

    def _load(self) -> list[Rule]:
        context = self._context
        store, person = context.store, context.speaker.person
        sessions = context.state.session.part(undoing.Conversation).sessions
        rules = table.of_person(store, person, sessions)
        if context.turn.session_id and (undone := undoing.undone_since_last_turn(context, rules)):
            for message in undone:
                table.undo(store, person, message)
            return table.of_person(store, person, sessions)
        return rules

    def _add(self, new: Rule, statement: Statement, save: bool) -> None:
        context = self._context
        if save:
            self.result.rules.append({"quote": statement.quote, "scope": new.scope})
        if new.scope == "turn":
            self.rules.append(new)
            return
        if keeping.repeated(new, self.rules):
            return
        old = keeping.replaced(new, self.rules)
        if new.scope == "lasting" and table.is_full(self._stored, old):
            new, old = keeping.placed(new, "task", context.speaker, ""), []
            self.result.receipts += [wording.FULL] * save
        self._end(old, new, save, quietly=True)
        if save and (new.session_id or new.scope == "lasting"):
            new, self.remembers = table.add(context.store, new), True
            self._stored.append(new)
            if new.scope == "lasting":
                self.result.receipts.append(f"↳ {wording.kept(new, old)}")
        self.rules.append(new)

    def _end(self, rules: list[Rule], said: Rule, save: bool, quietly: bool = False) -> None:
        self.rules = [each for each in self.rules if each not in rules]
        for rule in rules if save else ():
            table.end(self._context.store, rule, said.said_in, said.said_at)
            self.result.receipts += [] if quietly else [f"↳ {wording.ended(rule)}"]


def _send(context: TurnContext, active: ActiveRules, result: Contribution) -> Contribution | None:
    active.shown = ()
    if not active.rules:
        return result if result.receipts else None
    from .reminding import choose, in_question, missing_from

    texts = [text for each in context.transcript for text in (each.text, each.note)]
    missing = missing_from([context.turn.text, *texts], active.rules, context.state)
    if "ignored" in context.signals.pushback and (broken := in_question(context, active)):
        missing = [each for each in missing if each != broken]
        line = wording.pointed_to(broken, context.state)
        result.items.append(Item("rule in question", line, Priority.RULE))
    sent, text = choose(missing, active, context.state)
    left = [each for each in missing if each not in sent]
    active.shown = tuple(each for each in active.rules if each not in left)
    if sent:
        result.items.append(Item("rules", text, Priority.RULE))
    if left:
        result.dropped["more rules"] = f"{len(left)} did not fit, and wait for a later note"
    result.trace["rules"] = {"in_force": len(active.rules), "sent": len(sent)}
    return result
