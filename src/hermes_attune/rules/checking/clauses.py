"""Sorting a text's clauses into those that forbid and those that ask."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .vocabulary import Word, tagged

Words = list[Word]
THINGS = frozenset({"noun", "command", "path", "flag", "name"})
VERBS = frozenset({"use", "run", "change", "fix", "create", "delete"})
_NEGATIONS = frozenset({"not", "avoid", "leave"})
_OPENS_A_CLAUSE = _NEGATIONS | {"use", "only", "just", "ask", "i", "mine", "fix", "talk"}
_LIST_ITEM = THINGS | {"or", "and", "the", "file", "narrow", "filler", "anything", "at", "to"}


class Clause(NamedTuple):
    stance: str
    """`forbids`, `asks`, or `tells` for one that does neither."""
    words: Words


def clauses_of(text: str) -> list[Clause]:
    found: list[Clause] = []
    for statement in split(tagged(text), "end", "but"):
        start, parts = len(found), list(_parts(statement))
        for number, words in enumerate(parts):
            if has(statement, "before"):  # "explain before you edit"
                words = [Word("ask") if each.tag == "brief" else each for each in words]
            if has(words, "ask"):
                earlier = [each.words for each in found[-1:] if _awaits_a_condition(each)]
                later = [each for each in parts[number + 1 :][:1] if has(each[:1], "if")]
                found.append(_with_asking(words, [*later, *earlier]))
            elif number and found and _continues_a_list(parts[number:], found[-1]):
                found[-1].words.extend([Word("or"), *words])
            else:
                found += _plain(words)
        if has(statement, "outcome") and has(statement, "if", "if_before"):
            # Whether the tests pass does not show in a call.
            found[start:] = [each for each in found[start:] if each.stance != "forbids"]
    return found


def has(words: Words, *tags: str) -> bool:
    return any(word.tag in tags for word in words)


def split(words: Words, *tags: str) -> list[Words]:
    parts: list[Words] = [[]]
    for word in words:
        if word.tag in tags:
            parts.append([])
        else:
            parts[-1].append(word)
    return [part for part in parts if part]


def _parts(statement: Words) -> Iterator[Words]:
    marked: Words = []
    is_plain = not has(statement, *_NEGATIONS, "ask", "mine", "only", "without", "before", "use")
    for word, following in pairwise([*statement, Word("end")]):
        if word.tag == "pause":  # Chinese lists with it, and Japanese also ends a clause
            word = Word("or" if has(marked[-1:], *THINGS) else "comma")
        ends = word.tag == "and" and (following.tag in _OPENS_A_CLAUSE or is_plain)
        if word.tag == "use" and following.tag == "command" and has(marked[-1:], "command"):
            marked.append(Word("comma"))  # "instead of pip use uv"
        if (word.tag, following.tag) != ("comma", "except"):
            marked.append(Word("comma") if ends else word)
    yield from split(marked, "comma")


def _awaits_a_condition(clause: Clause) -> bool:
    """As in "before you push, ask me" and "push only, if I say so"."""
    return clause.stance == "tells" or has(clause.words[-1:], "only")


def _continues_a_list(rest: list[Words], before: Clause) -> bool:
    """As in "don't commit, push or deploy", but not in "don't push, commit"."""
    joined = any(has(each, "or", "and") for each in rest) or has(rest[0], "path")
    joined = joined or (len(rest) > 1 and len(rest[0]) == len(rest[1]) == 1)
    plain = all(word.tag in _LIST_ITEM or word.tag in ("change", "delete") for word in rest[0][:2])
    ordered = has(rest[0], "change") and has(rest[0], "path") and not has(rest[0], "or")
    unmarked = not has(rest[0], *_OPENS_A_CLAUSE - {"ask"})
    return before.stance == "forbids" and joined and plain and unmarked and not ordered


def _condition(words: Words) -> tuple[Words, Words]:
    """The main part, and the part under `before`, `unless` or `without`."""
    for at, word in enumerate(words):
        if word.tag in ("if", "without"):
            return words[:at], words[at + 1 :]
        if word.tag in ("if_before", "without_before"):
            return words[at + 1 :], words[:at]
    return words, []


def _with_asking(words: Words, neighbours: list[Words]) -> Clause:
    """Both "ask before pushing" and "never push unasked" forbid. "Push without asking" does not."""
    tags = [word.tag for word in words if word.tag not in ("filler", "to", "the", "at", "before")]
    negations = [at for at, tag in enumerate(tags) if tag in _NEGATIONS or "without" in tag]
    waived = len(negations) == 1 and abs(negations[0] - tags.index("ask")) == 1
    parts = sorted(_condition(words), key=lambda part: has(part, "ask"))
    if not has(words, "unknown", "abstract"):
        parts += neighbours
    about = next((part for part in parts if has(part, *THINGS, *VERBS)), [])
    about = about[has(about[:1], "i") :]  # "why did you push? ask me first"
    about = about if has(about, *VERBS) else [Word("run"), Word("light"), *about]  # "a commit"
    return Clause("asks" if waived else "forbids", [each for each in about if each.tag != "only"])


def _plain(words: Words) -> Iterator[Clause]:
    main, condition = _condition(words)
    negation = next((at for at, word in enumerate(main) if word.tag in _NEGATIONS), None)
    if has(words, "without", "without_before"):
        if negation is None:
            yield from (Clause("asks", main), Clause("forbids", condition))
        return
    if condition:
        yield Clause("tells", condition)
        main = [each for each in main if each.tag != "only"]  # "only edit it if it is wrong"
    if not main:
        return
    if has(main, "mine"):
        yield Clause("forbids", [Word("run"), *main])
    elif negation is None:
        reports = has(main, "outcome") and not has(main[:1], "fix", "run", "change", "delete")
        yield Clause("tells" if reports or has(main, "i") else "asks", main)
    elif has(main[negation + 1 :], "avoid") or Word("noun", "test") in condition:
        return  # "don't skip the tests", "don't commit before testing"
    else:
        before, after = main[:negation], main[negation + 1 :]
        is_choice = has(before[-1:], "command") and has(after[:1], "command")  # "rg not grep"
        is_order = has(before, *THINGS) and has(before, *VERBS) and has(after, *THINGS, "anything")
        if is_choice or is_order:
            yield from (Clause("asks", before), Clause("forbids", after))
        elif not (before and has(after[:1], "unknown")) or has(after, *THINGS, *VERBS):
            is_subject = has(after, *VERBS) and has(after, *THINGS)
            kept = [each for each in before if each.tag != "unknown" or not has(after, *THINGS)]
            yield Clause("forbids", main[negation:] if is_subject else kept + main[negation:])
