"""From a person's words to what the model scores, in training and in use alike."""

import re

from ..text.linear import Feature, each_ngram
from ..text.tokens import words_of
from .scope import STOPS, in_scope
from .word_lists import word_list, word_set

WHOLE_WORDS = 24
"""A message of up to this many words and stops is one passage."""
OPENING_WORDS, PASSAGE_WORDS = 4, 20
"""A passage ends at the first stop after this many. People vent in the opening, so it is short."""
MAX_PASSAGE_WORDS = 48
"""This keeps a passage within the features that one packed sum can hold."""
STRESSED, SHOUTED, IMPERSONAL = "_stressed", "_shouted", "_impersonal"

# Names in code and paths: `retry_urgent`, `isTired`, `/tmp/panic`, `focus.ts`, `--quick`.
_NAME = re.compile(
    r"(?<![\w/.-])(?:[\w.-]*+(?<=\w)/[\w.-]++/|~?\.{0,2}/\w|--[a-z]|[A-Za-z\d]*+_|[a-z]++[A-Z]"
    r"|[\w-]++\.(?:py|[jt]sx?|md|go|rs|json|ya?ml|toml|txt|sh|html|css|log|csv)\b)[\w/.-]*\b",
    re.ASCII,
)
_MAY_HOLD_NAME = re.compile(r"[_/]|--[a-z]|\.[a-z]|[A-Z](?<=[a-z].)")
# Titles and names: "Dazed and Confused", "Deep Work". German nouns look the same, so a run of
# capitalised words counts only when it holds one of these.
_TITLE = re.compile(r"[A-Z][a-z']++(?:,? (?:(?:and|or|of|the|in|to|a|on) ){0,2}[A-Z][a-z']++)++")
_CAPITALISED = re.compile(r" [A-Z][a-z]")
_CUES_IN_TITLES = word_list("cues in titles")
_CUES_LATE_IN_TITLES = _CUES_IN_TITLES | word_set("stupid damn urgent learning explore finally")
# Chinese and Japanese are cut into characters, so `scope` cannot see a denied feeling in them.
_DENIED = re.compile(
    r"不(?<![能得]不)(?:用|必|太|是很|怎么)?(?:担心|擔心|紧张|緊張|着急|紧急|害怕|焦虑|累|困|急)"
    r"|(?:疲れて|急いで|焦って|心配して|怒って)い?(?:ない|ません)|心配(?:は|しなく|いら)?(?:ない|なく)"
    r"|急ぎ(?:じゃ|では)(?:ない|ありません)|不安はない"
)
_SINGLE_QUOTED = re.compile(r"(?<!\w)['‘](\w[^\n]{0,120}?)['’](?!\w)")
_CAPITALS = re.compile(r"[A-ZА-Я][A-ZА-Я'’]+(?![a-zа-я])")
# Words that are in capitals for emphasis, unlike API or README. SQL's keywords are left out.
_EMPHATIC = word_list("emphatic")
_PERSONS = word_set("i im ive id ill me my myself we were weve our us you youre youve your")
_ENGLISH = word_set("the to of is are for and with on what how")
_SPELLINGS = {
    "u": "you", "ur": "your", "r": "are", "pls": "please", "plz": "please", "thx": "thanks",
    "coz": "because", "cuz": "because", "bc": "because", "dosnt": "doesnt", "doesent": "doesnt",
    "wat": "what", "wut": "what", "stil": "still", "agian": "again", "cannot": "cant",
    "mins": "minutes", "min": "minutes", "hrs": "hours", "uhh": "uh", "umm": "um", "hm": "hmm",
    "ughh": "ugh", "noo": "no", "soo": "so", "vc": "voce", "q": "que", "mto": "muito",
    # These share their first five letters with a word that matters.
    "against": "versus", "overwrite": "xoverwrite", "overwritten": "xoverwrite",
    "exhaustive": "xexhaustive", "exhaust": "xexhaust", "concentrate": "xconcentrate",
    "concentrating": "xconcentrate", "concentration": "xconcentrate", "interrupt": "xinterrupt",
    "interruptions": "xinterrupt", "interrupting": "xinterrupt", "nevertheless": "however",
    "corre": "xcorre", "super": "xsuper", "green": "xgreen", "bitte": "xbitte", "sobre": "xsobre",
    "disappear": "xvanish", "disappears": "xvanish", "disappeared": "xvanish", "whoops": "oops",
}  # fmt: skip
_RESPELLED = frozenset(_SPELLINGS)


def respelled(words: list[str]) -> list[str]:
    return words if _RESPELLED.isdisjoint(words) else list(map(_SPELLINGS.get, words, words))


def passages_of(text: str) -> list[list[str]]:
    """The message in runs of whole sentences. A state usually shows in just one of them."""
    if _MAY_HOLD_NAME.search(text):
        text = _NAME.sub(" xname ", text)
    if " '" in text or "‘" in text:
        text = _SINGLE_QUOTED.sub(r'"\1"', text)
    if not text.isascii() and ("不" in text or "な" in text or "ません" in text):
        text = _DENIED.sub(" xdenied ", text)
    words = words_of(text)
    if not _CUES_LATE_IN_TITLES.isdisjoint(words) and _may_hold_title(text):
        words = words_of(_TITLE.sub(_without_title, text))
    words = respelled(in_scope(words))
    if len(words) <= WHOLE_WORDS:
        return [words]
    passages, start = [], 0
    for at in [at for at, word in enumerate(words, 1) if word in STOPS] + [len(words)]:
        while at - start > MAX_PASSAGE_WORDS:
            passages.append(words[start : start + MAX_PASSAGE_WORDS // 2])
            start += MAX_PASSAGE_WORDS // 2
        if at - start >= (PASSAGE_WORDS if start else OPENING_WORDS) or start < at == len(words):
            passages.append(words[start:at])
            start = at
    return passages


def _may_hold_title(text: str) -> bool:
    """Some words have a capital, but not nearly all: Some People Type Like This."""
    return 0 < len(_CAPITALISED.findall(text)) * 3 <= text.count(" ") * 2


def _without_title(found: re.Match[str]) -> str:
    first, *rest = words_of(found[0])
    # "Panic, Jenkins is down" and "Stuck on Docker" only open with a capital.
    opens = first in _CUES_IN_TITLES and found[0].split()[1][0].isupper() and rest[0] != ","
    return "xname" if opens or not _CUES_LATE_IN_TITLES.isdisjoint(rest) else found[0]


def features_of(passage: list[str], marks: list[str]) -> list[Feature]:
    return [*each_ngram(passage), *marks_of(passage, marks)]


def marks_of(passage: list[str], capitals: list[str]) -> list[str]:
    """The features that are not words."""
    # An English sentence with nobody in it is rarely about how its writer is doing.
    if _PERSONS.isdisjoint(passage) and not _ENGLISH.isdisjoint(passage):
        return [*capitals, IMPERSONAL, IMPERSONAL]
    return capitals


def capitals_of(text: str) -> list[str]:
    """Marks for the use of capitals: a stressed word, and a message that is mostly shouted."""
    if text.islower() or not (capitals := _CAPITALS.findall(text)):
        return []
    joined = " ".join(capitals)
    if _EMPHATIC.isdisjoint(words_of(joined)):
        return []
    return [STRESSED, SHOUTED] if len(capitals) > 2 and len(joined) * 3 > len(text) else [STRESSED]
