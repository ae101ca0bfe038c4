"""The rules step of a turn: notice, keep, and send again what the model cannot see."""

from dataclasses import replace

from ..core.briefing import Contribution, Item, Priority
from ..core.speaker import SUBAGENT
from ..services.context import TurnContext
from ..services.places import repository_of
from ..text.own_words import HEAD_CHARS, own_words
from . import keeping, table, undoing, wording
from .active import ActiveRules, Inherited
from .noticing import Statement, statements_in
from .reminding import choose, in_question, missing_from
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
    ledger.tell_of_ended()
    undoing.remember_turn(context, ledger.changed)
    if active.rules and context.transcript:
        active.reply = context.transcript[-1].reply
    return _send(context, active, ledger.result)


class _Ledger:
    """The speaker's rules in this conversation and folder, as each message changes them."""

    def __init__(self, context: TurnContext) -> None:
        self._context, self.result = context, Contribution()
        turn, speaker = context.turn, context.speaker
        self._conversation = context.state.session.part(undoing.Conversation)
        self._stored = self._load()
        own = f"{turn.session_id} "
        self.changed = any(own in each.said_in or own in each.ended_in for each in self._stored)
        """A message of this conversation has made or ended a stored rule."""
        visible = keeping.visible(self._stored, speaker)
        self.rules = [
            each for each in visible if not each.repository or each.repository == self._repository()
        ]
        # A program that calls the library need not have shown us the earlier turns.
        if not turn.turn_id and not speaker.shared:
            for each in context.transcript:
                self.take(own_words(each.typed, whole=True), each.text, each.at, save=False)

    def take(self, words: str, text: str, now: float, *, save: bool) -> None:
        turn, speaker = self._context.turn, self._context.speaker
        statements, released = statements_in(words), keeping.released(words, self.rules)
        if not statements and not released:
            return
        message = undoing.message_id(turn.session_id, text)
        said = Rule("", said_at=now, session_id=turn.session_id, said_in=message)
        if not save and any(message in (each.said_in, each.ended_in) for each in self._stored):
            return
        self._end(released, said, save)
        for statement in statements:
            if statement.takes_back:
                self._end(keeping.taken_back(statement, self.rules), said, save)
            elif save or statement.scope != "turn":
                new = replace(said, quote=table.masked(statement.quote))
                within = "" if statement.everywhere else self._repository()
                self._add(keeping.placed(new, statement.scope, speaker, within), statement, save)

    def tell_of_ended(self) -> None:
        """The model would go on following words that a command or another conversation ended."""
        context, conversation = self._context, self._conversation
        ended = {*keeping.visible(self._stored, context.speaker, ended=True)}
        ended -= conversation.known_ended
        if not ended:
            return
        conversation.known_ended |= ended
        in_force = {each.quote for each in self.rules}
        here = tuple(f"{each} " for each in conversation.sessions)
        ended = {
            it for it in ended if it.quote not in in_force and not it.ended_in.startswith(here)
        }
        for rule in sorted(ended.difference(missing_from(context, [*ended])), key=lambda it: it.id):
            if not context.transcript.notes.have(line := wording.withdrawn(rule)):
                self.result.items.append(Item(f"rule {rule.id} ended", line, Priority.RULE))

    def _repository(self) -> str:
        known, folder = self._conversation.repositories, self._context.turn.cwd
        if not known.get(folder):  # a folder may become a repository at any time
            known[folder] = repository_of(folder)
        return known[folder]

    def _load(self) -> list[Rule]:
        context = self._context
        store, person = context.store, context.speaker.person
        sessions = self._conversation.sessions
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
            new, self.changed = table.add(context.store, new), True
            self._stored.append(new)
            if new.scope == "lasting":
                self.result.receipts.append(f"↳ {wording.kept(new, old)}")
        self.rules.append(new)

    def _end(self, rules: list[Rule], said: Rule, save: bool, quietly: bool = False) -> None:
        self.rules = [each for each in self.rules if each not in rules]
        for rule in rules if save else ():
            table.end(self._context.store, rule, said.said_in, said.said_at)
            self.changed = True
            self.result.receipts += [] if quietly else [f"↳ {wording.ended(rule)}"]


def _send(context: TurnContext, active: ActiveRules, result: Contribution) -> Contribution | None:
    active.shown = ()
    if not active.rules:
        return result if result.receipts or result.items else None
    missing = missing_from(context, active.rules)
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
