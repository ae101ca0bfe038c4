"""Telling a rough description from a template's expression or placeholder.

No list of template languages is complete, so this weighs what they share (identifiers,
operators, field names) against what descriptions share (grammar, vague words, length).
"""

import re
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from . import vocabulary as known

_NEVER_PROSE = re.compile(
    r"""
      ^(?:[\#/^>!&~%*<=:+?]|-[- ])          # a block, partial, comment or trimming sigil
    | ^[\w-]+::?[^\s:/] | ^c\d+::           # a cloze, filter or parser function
    | \w\|(?!\|) | (?<!\|)\|\w | \|\s?[\w-]+\s?=   # a filter or wiki parameter
    | \\[A-Za-z]{2}                         # LaTeX
    | ^\w[ ][:|][ ]                         # set-builder notation
    | [ ]-$ | \[\[\w                        # a trimming sigil or a wiki link
    """,
    re.VERBOSE,
)
_STRING = re.compile(r"""\"[^"]*"|(?<!\w)'[^']*'(?!\w)|`[^`]*`""")
_OPERATOR = re.compile(r"[=|]+|&&|\?\?| [-+*/%~<>?:]+ |\w[(\[]|^[\w-]+ ?:|;|\.\.\.\w")
_IDENTIFIER = re.compile(r"[^\W\d]\.[^\W\d]|\w_\w|^[a-z]{2,}[A-Z][a-z]|^[.$@]\w*$|^[.$@]\w")
_PUNCTUATION = "()[]{}\"'“”‘’«»„¿¡!?,.:;…*，。、？！：「」"
_ELISION = re.compile(r"\b(l|d|qu|dell|quell|un)['’](?=\w)")
_UNSPACED = re.compile(
    r"(?P<pairs>[\u3040-\u309f\u3400-\u9fff]+)|(?P<loan>[\u30a0-\u30ff]+)"
    r"|(?P<letters>[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]+)"
)
_ASSIGNED = re.compile(r"""(?:=\s?["']?|<\w+(?: [^<>]*)?>)\Z""")
_IN_MARKUP = re.compile(r"""(?:=\s?["'][^"']*|": ?"[^"]*|<\w+(?: [^<>]*)?>)\Z""")
_IN_ATTRIBUTE = re.compile(r"""<\w+ [^<>]*=["'][^"'<>]*\Z""")
_BIBTEX_FIELD = re.compile(r"(?:title|author|journal|publisher|institution|note)\s*=\s*\Z", re.I)
_IN_FORMAT_STRING = re.compile(r"""(?:\b[rR]?[fF][rR]?|\$|format!?\(|println!\()(["'])[^"']*\Z""")


@dataclass(frozen=True)
class Placement:
    """Where a pair of braces stands."""

    before: str = ""
    """The end of its line, up to the braces."""
    after: str = ""
    """The start of the rest of its line."""
    about_templates: bool = False
    among_fields: bool = False
    """In a message that has a form's fields, such as {{first name}}."""
    padded: bool = False
    """With spaces inside the braces, as template authors write them."""


@dataclass(frozen=True)
class _Phrase:
    text: str
    """As written, without string literals."""
    folded: str
    words: list[str]
    length: float
    """In words, estimated for scripts without spaces."""

    @classmethod
    def of(cls, content: str) -> "_Phrase":
        # Amid prose a quotation counts as one word; in an expression it is a value.
        quotes_in_prose = known.fold(content).partition(" ")[0] in known.OPENERS
        text = _STRING.sub("quoted" if quotes_in_prose else "0", content)
        folded = known.fold(text)
        spaced = _ELISION.sub(r"\1' ", _UNSPACED.sub(" ", folded))
        stripped = (
            token if token in known.OPENERS else token.strip(_PUNCTUATION)
            for token in spaced.split()
        )
        words = [word for word in stripped if any(map(str.isalpha, word))]
        unspaced = sum(
            {"pairs": len(run[0]) / 2, "loan": 1, "letters": len(run[0]) / 4.5}[str(run.lastgroup)]
            for run in _UNSPACED.finditer(folded)
        )
        # A lone Latin letter is a variable.
        spelled = sum(len(word) > 1 or not word.isascii() or word in "aio" for word in words)
        return cls(text, folded, words, spelled + unspaced)

    @property
    def gropes(self) -> bool:
        """It has a vague word or a relative clause, as when reaching for a name."""
        return not known.GROPING.isdisjoint(self.words) or bool(
            known.GROPING_PARTS.search(self.folded)
        )

    @property
    def is_vague(self) -> bool:
        """It gropes with more than a `who` or a `that` after a noun."""
        return (
            self.words[:1] == ["that"]
            or any(word in known.GROPING and word not in known.RELATIVES for word in self.words)
            or bool(known.GROPING_PARTS.search(self.folded))
        )

    @property
    def opens_like_prose(self) -> bool:
        first, second = [*self.words, "", ""][:2]
        if first == "this" and second == "is":
            return False  # sample text
        return first in known.OPENERS or first.endswith(("'s", "’s"))


def is_description(content: str, placement: Placement) -> bool:
    if _NEVER_PROSE.search(content) or _IN_FORMAT_STRING.search(placement.before):
        return False
    if _IN_ATTRIBUTE.search(placement.before):
        return False
    if content[:1].isupper() and _BIBTEX_FIELD.search(placement.before):
        return False
    phrase = _Phrase.of(content)
    if phrase.length < 2 or _is_expression(phrase):
        return False
    doubt = _code_weight(content, phrase, placement) + _placeholder_weight(phrase, placement)
    return _prose_weight(phrase) + _framing_weight(phrase, placement) > doubt


def is_field(content: str) -> bool:
    """Plain words that name a form's field, as opposed to a programmer's variable."""
    phrase = _Phrase.of(content)
    is_plain = not _NEVER_PROSE.search(content) and not _IDENTIFIER.search(content)
    return is_plain and phrase.length >= 2 and _names_a_field(phrase)


def _framing_weight(phrase: _Phrase, placement: Placement) -> float:
    """The sentence may ask for the thing described, or may speak of the braces."""
    if phrase.is_vague:
        return 0
    before, after = known.fold(placement.before), known.fold(placement.after).replace("’", "'")
    if known.MENTION_AFTER.match(after) or known.MENTION_BEFORE.search(before):
        return -2 if phrase.opens_like_prose else -5
    if _IN_MARKUP.search(placement.before):
        return -7
    if placement.among_fields and not phrase.opens_like_prose:
        return -5 if phrase.gropes else 0
    if phrase.length > 2 and known.ADOPTION.search(before):
        return 5
    is_asked_for = phrase.length > 2 and known.REQUEST.search(before)
    return 2 if is_asked_for and not _names_a_field(phrase) else 0


def _is_expression(phrase: _Phrase) -> bool:
    """Names joined by keywords, such as `a if b else c`: prose has two plain words in a row."""
    shape = "".join("k" if word in known.KEYWORDS else "n" for word in phrase.words)
    if phrase.gropes or phrase.length > len(shape):
        return False
    joins_nouns = phrase.words[1:2] in (["for"], ["with"]) and "in" not in phrase.words
    if joins_nouns and phrase.text[0].islower():
        return False  # "sqlite for analytics": no language has these between two names
    is_test = phrase.words[1:2] in (["is"], ["if"]) and not phrase.opens_like_prose
    return is_test or ("k" in shape and "nn" not in shape)


def _prose_weight(phrase: _Phrase) -> float:
    linking = sum(word in known.LINKING for word in phrase.words[1:])
    linking += len(known.LINKING_PARTS.findall(phrase.folded))
    length = min(phrase.length, 7) - 2
    if length < 1:
        return 2 * phrase.gropes + bool(known.LINKING_PARTS.search(phrase.folded[1:-1]))
    return length + 3 * phrase.gropes + 2 * phrase.opens_like_prose + min(linking, 2)


def _code_weight(content: str, phrase: _Phrase, placement: Placement) -> float:
    tokens = phrase.text.split()
    marks = 3 * len(_OPERATOR.findall(phrase.text)) + len(_STRING.findall(content))
    marks += 2 * sum(bool(_IDENTIFIER.search(token)) for token in tokens)
    if phrase.gropes and phrase.opens_like_prose:
        marks = min(marks, 3)  # a description may quote the code that it is about
    calls_helper = tokens[0] in known.HELPERS and not phrase.gropes and tokens[1:2] != ["for"]
    assigned = bool(_ASSIGNED.search(placement.before))
    return marks + 4 * calls_helper + 3 * assigned + (placement.padded and not phrase.gropes)


def _placeholder_weight(phrase: _Phrase, placement: Placement) -> float:
    in_template = placement.about_templates or bool(
        known.SALUTATION.search(known.fold(placement.before))
    )
    weight = 2.0 * in_template
    if known.INSTRUCTION.search(phrase.folded) and (in_template or not phrase.opens_like_prose):
        weight += 6 if phrase.gropes and not in_template else 12
    if phrase.gropes:
        return weight + 2 * (in_template and _names_a_field(phrase))
    if _names_a_field(phrase):
        # Forms mostly leave the article out; "the biggest city in Canada" is no field.
        spelled_out = phrase.opens_like_prose and phrase.length >= 5
        weight += 7 if in_template and not spelled_out else 3 if phrase.opens_like_prose else 4
        # "name of the tenant" is long only because it says whose.
        weight += 3 * (not phrase.opens_like_prose and "of" in phrase.words)
    if known.WIKI_NOTICE.search(phrase.folded):
        weight += 3
    return weight + _title_weight(phrase)


def _names_a_field(phrase: _Phrase) -> bool:
    """Its head noun is one that forms ask for: `order number`, `nombre del cliente`, `客户姓名`."""
    grammar = known.LINKING | known.OPENERS
    words = dropwhile(grammar.__contains__, phrase.words)
    head = list(takewhile(lambda word: word not in grammar and word not in known.GROPING, words))
    return bool(
        (head and head[-1] in known.ENGLISH_FIELDS)
        or any(word in known.OTHER_FIELDS for word in head[:3])
        or known.FIELD_PARTS.search(phrase.folded)
    )


def _title_weight(phrase: _Phrase) -> float:
    """Fields, wiki templates and BibTeX titles are capitalised; a hurried description is not."""
    words = [word for word in phrase.text.split() if word not in known.LOWER_IN_TITLES]
    if not words or not phrase.text[0].isupper():
        return 0
    if phrase.text.isupper():
        return 1
    if all(not word[0].islower() for word in words):
        return 6
    return 0 if phrase.opens_like_prose else 1
