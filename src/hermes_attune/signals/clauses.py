"""Clauses whose words say little about the writer, whatever those words are.

"My roommate pulled an all-nighter" and "add a rush option" hold good cues in the wrong place.
What such a clause added to a state is taken back.
"""

from ..core.labels import STATES
from ..text.tokens import words_of
from .scope import STOPS
from .word_lists import entries, word_list


def _phrases(name: str) -> tuple[str, ...]:
    """Each ends in a space, so that it matches whole words only."""
    return tuple(" ".join(words_of(phrase)) + " " for phrase in entries(name))


_PEOPLE = word_list("other people").union(
    *({one, one + "s"} for one in word_list("english people"))
)
_DETERMINERS, _ORDERS, _LEAD_INS = (
    word_list("determiners"),
    word_list("orders"),
    word_list("lead ins"),
)
_BREAKS = STOPS | word_list("breaks")
_ENDS = STOPS | word_list("ends")
"""A clause ends at a stop, or where the writer comes back into it."""

_ALL = frozenset(STATES)
_FELT = frozenset({"fatigue", "overwhelm", "confusion", "deep_work", "learning"})
_NOT_OF_OTHERS = _FELT | {"frustration", "anxiety", "celebration"}
_NOT_OF_THINGS = frozenset({"fatigue", "deep_work", "learning"})
_NOT_OF_ORDERS = _ALL - {"exploration"}
_NOT_OF_LOOKUPS = _ALL - {"learning"}
_NOT_OF_THE_PAST = _FELT | {"anxiety", "urgency"}
_NOT_IF_SUPPOSED = _FELT | {"frustration", "celebration", "urgency"}

_Kind = tuple[frozenset[str], frozenset[str]]
"""The states that a clause says nothing about, and the words that end it."""
_OF_OTHERS: _Kind = _NOT_OF_OTHERS, _ENDS | {"me", "mich", "mir", "меня"}
_OF_ORDERS: _Kind = _NOT_OF_ORDERS, _ENDS
_OF_THE_PAST: _Kind = _NOT_OF_THE_PAST, _BREAKS | word_list("ends of past")
_BY_OPENING = (
    (_phrases("lookups"), (_NOT_OF_LOOKUPS, STOPS)),
    (_phrases("past"), _OF_THE_PAST),
    (_phrases("supposed"), (_NOT_IF_SUPPOSED, _BREAKS)),
    (_phrases("unspaced people"), _OF_OTHERS),
    (_phrases("unspaced orders"), _OF_ORDERS),
)
_OPENINGS = tuple(phrase for phrases, _ in _BY_OPENING for phrase in phrases)
_FIRST_OF_OPENINGS = frozenset(phrase.split()[0] for phrase in _OPENINGS)
_OPENERS = _FIRST_OF_OPENINGS.union(_PEOPLE, _DETERMINERS, _ORDERS, _LEAD_INS)


def doubtful_clauses(passage: list[str]) -> list[tuple[list[str], frozenset[str]]]:
    """Each such clause, with the states that it cannot be evidence for."""
    clauses = []
    if "is" in passage[1:5] and (subject := _defined(passage)):
        clauses.append((subject, _ALL))
    end, opens = 0, True
    for start, word in enumerate(passage):
        if opens and word in _OPENERS and start >= end and (kind := _kind(passage[start:])):
            states, ends = kind
            end = start + 1
            while end < len(passage) and (
                passage[end] not in ends or passage[end - 1] in _LEAD_INS
            ):
                end += 1
            clauses.append((passage[start:end], states))
        opens = word in _BREAKS
    return clauses


def _defined(words: list[str]) -> list[str]:
    """The name in "Sleepy Hollow is a film", which is talked about and not used."""
    at = words.index("is", 1)
    defines = not word_list("defining").isdisjoint(words[at + 1 : at + 2])
    return (
        words[:at] if defines and (STOPS | word_list("not a name")).isdisjoint(words[:at]) else []
    )


def _kind(words: list[str]) -> _Kind | None:
    first = words[0]
    if first == "he" and "".join(words[1:2]).endswith(("ado", "ido", "cho")):
        return None  # Spanish for "I have"
    if first in _PEOPLE or (first in _DETERMINERS and not _PEOPLE.isdisjoint(words[1:3])):
        return _OF_OTHERS
    if first == "the" and word_list("part of me").isdisjoint(words[1:3]):
        thing = not word_list("verbs of things").isdisjoint(words[2:4])
        return (_NOT_OF_THINGS, _ENDS) if thing else None
    for word in words:
        if word in _ORDERS:
            return _OF_ORDERS
        if word not in _LEAD_INS:
            break
    if first in _FIRST_OF_OPENINGS and (opening := " ".join(words[:5]) + " ").startswith(_OPENINGS):
        kind = next(kind for phrases, kind in _BY_OPENING if opening.startswith(phrases))
        if kind is not _OF_THE_PAST or word_list("still true").isdisjoint(words[1:3]):
            return kind
    return None
