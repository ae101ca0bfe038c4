"""Rules for words that look like a state but do not describe the writer now.

N-grams cannot see far enough for this. The rules run before training as well as before scoring,
so the model learns what the stand-in words mean.
"""

from .word_lists import word_list, word_set

DISOWNED = "_disowned"
MENTIONED = "_mentioned"
STOPS = frozenset({".", "..", "?", "??", "?!", "!", "!!", "!?"})
_CLAUSE_ENDS = STOPS | {","}


# Somebody has to feel these, so their subject decides.
_FEELINGS = word_list("feelings")
# Things can be these too, as in "retries exhausted", so they need the writer as their subject.
_ALSO_OF_THINGS = word_list("also of things")
_ALSO_BEFORE_NOUNS = word_list("also before nouns")
_NO_NOUNS = word_list("no nouns")
_OBJECTS = word_set("the a an our their every")
_OPENS_CLAUSE = STOPS | word_list("opens clause")
# Only a negation cancels these.
_DENIABLE = _FEELINGS | word_list("deniable")
_NEGATIONS = word_list("negations")
_PASSED_OVER = word_list("passed over")
_NOT_ME_NOW = word_list("not me now")
_ME = word_set("i im we ive me brain brains head mind eyes body nerves legs я")
_FEARED = word_set("of to will ill itll theyll might could would going gonna lose lost broke")
_FIRST_PERSON = word_set("i im we were")
_SUPPOSING = word_set("if when whenever unless case")

_WORKS = word_list("works")
_ABOUT = word_set("about where sobre donde onde über про о об")
_NAMING = word_set("called named titled labelled labeled word phrase term idiom synonyms synonym")
_TRANSLATING = word_set("translate traduce traduz traduza übersetze übersetz переведи")
_SAYING = word_set("say says saying reads")
_BEFORE_SAYING = word_list("before saying")
_BACK_TO_ME = word_set("due asap urgently now quick quickly before")
_TRIGGERS = _DENIABLE | _ABOUT | _NAMING | _TRANSLATING | _SAYING | {'"', "character"}
_NAME_WORDS = 2


def in_scope(words: list[str]) -> list[str]:
    """The words, with a stand-in for each that is denied, past, another's or only mentioned."""
    if _TRIGGERS.isdisjoint(words):
        return words
    kept: list[str] = []
    at = 0
    while at < len(words):
        word = words[at]
        at += 1
        if word not in _TRIGGERS:
            kept.append(word)
        elif word == "tired" and words[at : at + 1] == ["of"]:
            kept.append("sick")  # to be tired of something is not to be tired
        elif word in _DENIABLE:
            kept.append(DISOWNED if _is_disowned(words, at - 1) else word)
        elif (end := _end_of_mention(words, at)) > at:
            kept += [MENTIONED] if word == '"' else [word, MENTIONED]
            at = end
        else:
            kept.append(word)
    return kept


def _is_disowned(words: list[str], at: int) -> bool:
    if words[at] == "afraid" and _FEARED.isdisjoint(words[at + 1 : at + 8]) and words[at + 1 :]:
        return True  # "I'm afraid that's wrong" is only polite
    start = at
    while start and at - start < 5 and _is_passed_over(words, start - 1):
        start -= 1
    passed = words[start:at]
    earlier, before = ["", "", *words[max(0, start - 2) : start]][-2:]
    if before in _NEGATIONS:
        # "Never been so tired" and "no, I'm tired" deny nothing.
        return not (before == "never" and "been" in passed)
    if words[at] not in _FEELINGS or words[at + 1 : at + 2] == ["me"]:
        return False
    if before in _FIRST_PERSON and earlier in _SUPPOSING:
        return True
    if passed and passed[-1] in ("a", "an") and before not in _ME:
        return True
    if earlier in _ME and before in ("is", "are", "feels", "has"):
        return False
    if not passed and not before and _describes_next_word(words, at):
        return True
    if words[at] in _ALSO_OF_THINGS and not _OBJECTS.isdisjoint(words[at + 1 : at + 2]):
        return True  # "I exhausted the list" is something done, not felt
    if words[at] in _ALSO_OF_THINGS and before:
        return before not in _ME and before not in _OPENS_CLAUSE
    return before in _NOT_ME_NOW


def _describes_next_word(words: list[str], at: int) -> bool:
    """As in "nervous tissue slide". Chat without commas has a small word or a verb there."""
    following = words[at + 1] if at + 1 < len(words) else ""
    is_english_word = following.isalpha() and following.isascii()
    return words[at] in _ALSO_BEFORE_NOUNS and is_english_word and following not in _NO_NOUNS


def _is_passed_over(words: list[str], at: int) -> bool:
    return words[at] in _PASSED_OVER or words[at - 1 : at + 1] == ["need", "to"]


def _end_of_mention(words: list[str], start: int) -> int:
    """Where the words that `words[start - 1]` introduces end; `start` if it introduces none."""
    opener, before = words[start - 1], words[max(0, start - 3) : start - 1]
    if opener == '"':
        return words.index('"', start) + 1 if '"' in words[start:] else start
    if opener in _NAMING:
        return _first_of(_CLAUSE_ENDS | {'"'}, words, start, _NAME_WORDS)
    if opener in _TRANSLATING:
        end = _first_of(_CLAUSE_ENDS | _BACK_TO_ME | {'"', ":"}, words, start)
        return len(words) if words[end : end + 1] == [":"] else end
    introduces = (
        opener == "character"
        or (opener in _ABOUT and not _WORKS.isdisjoint(before))
        or (opener in _SAYING and not _BEFORE_SAYING.isdisjoint(before[-1:]))
    )
    return _first_of(_CLAUSE_ENDS | _BACK_TO_ME | {'"'}, words, start) if introduces else start


def _first_of(ends: frozenset[str], words: list[str], start: int, within: int = 30) -> int:
    last = min(len(words), start + within)
    return next((at for at in range(start, last) if words[at] in ends), last)
