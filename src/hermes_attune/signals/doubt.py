"""Clauses whose words say little about the writer, whatever those words are.

"My roommate pulled an all-nighter" and "add a rush option" hold good cues in the wrong place.
What such a clause added to a state is taken back. These rules are for English.
"""

from collections.abc import Iterator

from .labels import STATES
from .scope import STOPS, word_set

_PEOPLE = word_set("""
    wife husband partner son daughter kid children child toddler teen teenager baby mum mom dad
    mother father parent sister brother cousin aunt uncle niece nephew gran grandma grandad grandpa
    friend roommate flatmate neighbour neighbor colleague coworker teammate intern boss manager
    client customer user student patient player reader people staff employee dog cat puppy hero
    villain enemy narrator protagonist girlfriend boyfriend someone he she they theyre buyer tenant
""")
_PEOPLE |= {person + "s" for person in _PEOPLE}
_DETERMINERS = word_set("my our the a an his her their some new")
_PART_OF_ME = word_set("""
    brain head mind eyes body legs words screen letters text coffee tank week day night shift
""")
_VERBS_OF_THINGS = word_set("is are was were has had got gets ran runs should")
_ORDERS = word_set("""
    add rename set create implement build define mark flag play write draft compose document name
    label tag sort filter detect handle display design draw generate insert replace remove log
    print plot count search grep install schedule describe store return throw raise catch style
    translate classify order recommend enable disable configure simulate roleplay pretend
""")
_LEAD_INS = word_set("please can could you now also ok then lets")
_LOOKUPS = (
    "who sang", "who sings", "who wrote", "who coined", "who directed", "what causes",
    "how do you say", "how do i say", "how to say", "how do you spell", "how to spell",
    "how do you pronounce", "how to pronounce", "what are the signs", "what are the symptoms",
    "what are the causes", "what are the effects", "why do people",
)  # fmt: skip
_PAST = (
    "yesterday", "last week", "last month", "last year", "last time", "back then", "at first",
    "i used to", "we used to", "i was", "we were", "was ",
)  # fmt: skip
_STILL_TRUE = word_set("up awake wondering thinking hoping just")
_SUPPOSED = (
    "if ", "when ", "whenever ", "once ", "in case ", "check if", "check whether", "check that",
    "see if", "see whether", "test if", "test whether",
)  # fmt: skip

_DEFINING = word_set("a an the one spelled spelt misspelled")
_NOT_A_NAME = STOPS | word_set(", : this that it my the your there here what why everything all")

_BREAKS = STOPS | word_set(", : and but so")
# A clause ends at a stop, or where the writer comes back into it.
_ENDS = STOPS | word_set(", : i im ive we you youre asap due before now quick quickly because")
_ENDS_OF_PAST = _BREAKS | {"now", "still"}
_OPENERS = (_PEOPLE | _DETERMINERS | _ORDERS | _LEAD_INS).union(
    phrase.split()[0] for phrase in (*_LOOKUPS, *_PAST, *_SUPPOSED)
)

_ALL = frozenset(STATES)
_FELT = frozenset({"fatigue", "overwhelm", "confusion", "deep_work", "learning"})
_NOT_OF_OTHERS = _FELT | {"frustration", "anxiety", "celebration"}
_NOT_OF_THINGS = frozenset({"fatigue", "deep_work", "learning"})
_NOT_OF_ORDERS = _ALL - {"exploration"}
_NOT_OF_LOOKUPS = _ALL - {"learning"}
_NOT_OF_THE_PAST = _FELT | {"anxiety", "urgency"}
_NOT_IF_SUPPOSED = _FELT | {"frustration", "celebration", "urgency"}


def doubtful_clauses(passage: list[str]) -> Iterator[tuple[list[str], frozenset[str]]]:
    """Each such clause, with the states that it cannot be evidence for."""
    end = 0
    if "is" in passage[1:5] and (subject := _defined(passage)):
        yield subject, _ALL
    for start in [0, *[at for at, word in enumerate(passage[:-1], 1) if word in _BREAKS]]:
        if start >= end and passage[start] in _OPENERS and (kind := _kind(passage[start:])):
            states, ends = kind
            end = start + 1
            while end < len(passage) and (
                passage[end] not in ends or passage[end - 1] in _LEAD_INS
            ):
                end += 1
            yield passage[start:end], states


def _defined(words: list[str]) -> list[str]:
    """The name in "Sleepy Hollow is a film", which is talked about and not used."""
    at = words.index("is", 1)
    defines = not _DEFINING.isdisjoint(words[at + 1 : at + 2])
    return words[:at] if defines and _NOT_A_NAME.isdisjoint(words[:at]) else []


def _kind(words: list[str]) -> tuple[frozenset[str], frozenset[str]] | None:
    """By how a clause opens: the states that it says nothing about, and the words that end it."""
    first = words[0]
    if first in _PEOPLE or (first in _DETERMINERS and not _PEOPLE.isdisjoint(words[1:3])):
        return _NOT_OF_OTHERS, _ENDS | {"me"}
    if first in _DETERMINERS:
        thing = first == "the" and _PART_OF_ME.isdisjoint(words[1:3])
        return (_NOT_OF_THINGS, _ENDS) if thing and _VERBS_OF_THINGS & {*words[2:4]} else None
    if next((word for word in words if word not in _LEAD_INS), "") in _ORDERS:
        return _NOT_OF_ORDERS, _ENDS
    opening = " ".join(words[:4])
    if opening.startswith(_LOOKUPS):
        return _NOT_OF_LOOKUPS, STOPS
    if opening.startswith(_PAST) and _STILL_TRUE.isdisjoint(words[1:3]):
        return _NOT_OF_THE_PAST, _ENDS_OF_PAST
    return (_NOT_IF_SUPPOSED, _BREAKS) if opening.startswith(_SUPPOSED) else None
