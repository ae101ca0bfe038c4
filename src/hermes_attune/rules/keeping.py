"""Which rules hold for a speaker, and how a new statement changes them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from ..core.speaker import Speaker
from ..text.keywords import keywords
from .noticing import Statement, says
from .rule import Rule, Scope
from .tables import lines_of

_COMPARED_CHARS = 1_000
_rule_says = lru_cache(maxsize=512)(says)


def placed(rule: Rule, scope: Scope, speaker: Speaker, repository: str) -> Rule:
    """The rule as this speaker's, with the longest reach that `scope` and the chat allow."""
    if scope == "lasting" and not speaker.learns:
        scope = "task"
    if speaker.shared and not speaker.person:
        scope = "turn"  # the next message may be anybody's
    private = scope == "lasting" and speaker.direct
    chat, repository = ("", repository) if private else (speaker.chat, "")
    return replace(rule, scope=scope, person=speaker.person, chat=chat, repository=repository)


def visible(rules: Iterable[Rule], speaker: Speaker, *, ended: bool = False) -> list[Rule]:
    """Of a person's rules, those that may be shown in this chat."""
    here = (speaker.chat, "") if speaker.direct else (speaker.chat,)
    return [each for each in rules if each.chat in here and bool(each.ended_in) == ended]


@lru_cache(maxsize=32)
def not_overridden(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """An exception for one task or repository sets an older, wider rule aside without ending it."""
    return tuple(
        old
        for at, old in enumerate(rules)
        if not any(new.reach < old.reach and _conflict(new, old) for new in rules[at + 1 :])
    )


def repeated(new: Rule, rules: Sequence[Rule]) -> Rule | None:
    """The rule that already says this, at least as widely, and is in force."""
    wide = (each for each in not_overridden(tuple(rules)) if each.reach >= new.reach)
    return next((each for each in wide if _same(new.quote, each.quote)), None)


def replaced(new: Rule, rules: Sequence[Rule]) -> list[Rule]:
    narrow = (each for each in rules if each.reach <= new.reach)
    return [each for each in narrow if _same(new.quote, each.quote) or _conflict(new, each)]


def taken_back(statement: Statement, rules: Sequence[Rule]) -> list[Rule]:
    from .checking.constraints import permits

    words = statement.quote
    if statement.scope == "turn":
        return []  # "just this once"
    if statement.kind == "permit":  # which is too little to end a lasting rule
        rules = [each for each in rules if each.scope == "task" and not says("asks", each.quote)]
    named, about_asking = says("names_rule", words), says("asks", words)
    if not (named or about_asking or statement.scope == "lasting"):
        # "You can push now" answers "ask before you push", and leaves it standing.
        rules = [each for each in rules if not says("asks", each.quote)]
    shared = shared_words(words, rules)
    if found := [each for each in rules if permits(words, each.quote)]:
        return [each for each in found if shared[each]] or found[-1:]
    if about_asking:
        rules = [each for each in rules if says("asks", each.quote)]
    elif not named:
        rules = [each for each in rules if shared[each] == len(_subject(each.quote))]
    best = max(reversed(rules), key=shared.__getitem__, default=None)
    unspecific = says("that_rule", words) or (about_asking and not _subject(words))
    return [best] if best and (shared[best] or unspecific) else []


def released(words: str, rules: Sequence[Rule]) -> list[Rule]:
    """Those that were to hold until the person said so, if these words say so."""
    waiting = [each for each in rules if each.scope == "task" and _rule_says("until", each.quote)]
    if not waiting or not says("go", words):
        return []
    from .checking.constraints import permits

    return [each for each in waiting if permits(words, each.quote)]


def shared_words(words: str, rules: Iterable[Rule]) -> dict[Rule, int]:
    """How much each rule has in common with the words."""
    subject = _subject.__wrapped__(words[:_COMPARED_CHARS])  # only rules are worth caching
    return {each: len(subject & _subject(each.quote)) for each in rules}


def names_nothing(words: str) -> bool:
    """One stray word, as in "why don't you listen", is no subject."""
    return len(_subject.__wrapped__(words[:_COMPARED_CHARS])) < 2


@lru_cache(maxsize=512)
def _subject(words: str) -> frozenset[str]:
    return frozenset(keywords(words)) - _framing()


@cache
def _framing() -> frozenset[str]:
    return frozenset(keywords(" ".join(lines_of("grammars/framing")["framing"])))


def _same(quote: str, other: str) -> bool:
    from .checking.constraints import same

    letters = ["".join(filter(str.isalnum, each.casefold())) for each in (quote, other)]
    return letters[0] == letters[1] or (
        same(quote, other) and says("asks", quote) == says("asks", other)
    )


def _conflict(new: Rule, old: Rule) -> bool:
    from .checking.constraints import constraints_of, contradict

    if new.scope == "turn" or (new.said_in and new.said_in == old.said_in):
        return False
    subject, other = _subject(new.quote), _subject(old.quote)
    if says("language", new.quote) and says("language", old.quote):
        return True
    if not subject & other:
        return False
    # "Write commit messages in English" speaks of commits, but does not ask for one.
    close = len(subject ^ other) <= 1 or all(map(constraints_of, (new.quote, old.quote)))
    return subject == other or (close and contradict(new.quote, old.quote))
