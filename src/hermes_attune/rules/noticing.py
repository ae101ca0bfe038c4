"""Finding where a person's own words state a rule or take one back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from ..text.tokens import words_of
from .grammar import ENDINGS, Forms, Grammar, folded, grammar_of, grammars_for
from .rule import MAX_QUOTE_CHARS, SCOPES, Scope

_SENTENCE = re.compile(r"(?:\d+\. )?[^\s!?。](?:[^\n.!?。]|\.(?=[!-~])|(?<= )\.)*[.!?。]*")
_QUOTATION = re.compile(
    r'`[^`\n]*`|"[^"\n]*"|[“„«「『][^\n”“»」』]*[”“»」』]|(?<!\w)\'[^\'\n]+\'(?!\w)'
    r"|(?<= )(?://|/\*|<!--) [^\n]*"  # a comment that was pasted from code
)
_RUNS_ON = re.compile(r"[a-z] $")
_BULLET = re.compile(r"(?:[-*•#>¡]+|\(?\d+[.)、])?\s*\**")
_MAX_SENTENCE_CHARS, _MAX_CLAUSES, _MAX_STATEMENTS = 1_200, 30, 30
_BRIEF_CHARS = 240
_EVERY_FILE = "changing files"


@dataclass(frozen=True)
class Statement:
    quote: str
    scope: Scope
    kind: str
    """The pattern that found it."""
    everywhere: bool = False
    """It is not about the work in one repository."""

    @property
    def takes_back(self) -> bool:
        return self.kind in ENDINGS


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    kind: str
    lead: str
    """What stands before it, in its sentence and in the heading of its list."""
    context: int = 0
    """How many of its first characters only tell what "it" is."""


def statements_in(words: str) -> list[Statement]:
    # What is quoted may name a command or a file, but is never the directive itself.
    text = _QUOTATION.sub(lambda found: f"`{'x' * (len(found[0]) - 2)}`", folded(words))
    found = (_statement(grammar, span, words, text) for grammar, span in _spans(text))
    return list(dict.fromkeys(islice(filter(None, found), _MAX_STATEMENTS)))


def says(name: str, words: str) -> bool:
    """Whether the pattern of this name is found in the words, in any language."""
    text = folded(words)
    return any(grammar[name].search(text) for grammar in grammars_for(text, {*words_of(text)}))


def _spans(text: str) -> list[tuple[Grammar, _Span]]:
    spans: list[tuple[Grammar, _Span]] = []
    heading, previous = "", (0, 0)
    for sentence in _SENTENCE.finditer(text):
        start, end = _after(_BULLET, text, sentence.start()), sentence.end()
        gap = text[previous[1] : start]
        if "\n\n" in gap and start == sentence.start() and not text[: previous[1]].endswith(":"):
            heading = ""
        grammar, last = spans[-1] if spans else (None, None)
        adjoins = "\n" not in gap
        follows = adjoins and last and last.end == previous[1] and last.kind not in ENDINGS
        if grammar and last and follows and grammar["sequel"].match(text, start, end):
            spans[-1], previous = (grammar, replace(last, end=end)), (start, end)
            continue
        words = {*words_of(sentence[0])} if end - start < _MAX_SENTENCE_CHARS else set()
        for grammar in grammars_for(sentence[0], words):
            forms = grammar.forms(words)
            if forms and (own := [*_clauses(grammar, forms, text, start, end, heading)]):
                if _refers_back(grammar, first := own[0], text):
                    whole = adjoins and first.start - start < 12 and end - previous[0] < 200
                    taken = last is not None and last.end > previous[0]
                    at = previous[0] if whole and not taken else start
                    own[0] = replace(first, start=at, context=first.start - at)
                spans += [(grammar, each) for each in own]
                break
        if ":" in words and grammar_of("en")["heading"].match(text, start, end):
            heading = text[start:end] + " "
        previous = start, end
    return spans


def _refers_back(grammar: Grammar, span: _Span, text: str) -> bool:
    """As in "don't edit it", or in a bare "don't overwrite"."""
    start = _after(grammar["lead"], text, span.start)
    if (
        span.kind == "rule"
        and span.end - start < 24
        and _EVERY_FILE in _forbids(text[start : span.end])
    ):
        return True
    return span.kind not in ENDINGS and bool(grammar["refers_back"].match(text, start, span.end))


def _clauses(
    grammar: Grammar, forms: Forms, text: str, start: int, end: int, heading: str
) -> Iterator[_Span]:
    """A rule runs from its clause to the next rule that a conjunction adds, or else to the end."""
    boundaries = grammar["boundary"].finditer(text, start, end)
    breaks = [(start, start), *(b.span() for b in islice(boundaries, _MAX_CLAUSES))]
    question = "?" in text[end - 2 : end] and not grammar["polite"].search(text, start, end)
    span: _Span | None = None
    condition = None
    for (before, after), (clause_end, _) in pairwise([*breaks, (end, end)]):
        at = min(_after(grammar["filler"], text, after), end)
        kind = _kind(grammar, forms, text, at, end)
        joined = bool(kind and grammar["conjunction"].search(text, before, at))
        lead = heading + text[start:after]
        if kind and (
            (question and (clause_end == end or grammar["question"].match(text, start)))
            or grammar["reported"].search(lead)
            or (joined and "," not in text[before:at] and grammar["statement"].match(text, start))
        ):
            kind = ""
        stands_alone = kind in ("rule", "style") and not grammar["refers_back"].match(text, at, end)
        gives_way = ("order",) if kind in ENDINGS else ("order", *ENDINGS)
        if kind and span and (span.kind in gives_way or (joined and stands_alone)):
            yield replace(span, end=before)
            span = None
        if kind and span is None:
            span = _Span(at if condition is None else condition, end, kind, lead)
        elif span and span.kind == "choice" and kind in ("rule", "style"):
            span = replace(span, kind=kind)
        elif span and grammar["next_request"].match(text, before, end):
            yield replace(span, end=before)
            span = None
        is_condition = not span and grammar["condition"].match(text, at, clause_end)
        condition = (at if condition is None else condition) if is_condition else None
    if span:
        yield span


def _kind(grammar: Grammar, forms: Forms, text: str, start: int, end: int) -> str:
    for at in dict.fromkeys((_after(grammar["lead"], text, start), start)):
        for kind, form in forms:
            if form.match(text, at, end):
                is_idiom = kind not in ENDINGS and grammar["idiom"].match(text, at, end)
                return "" if is_idiom else kind
    return ""


def _statement(grammar: Grammar, span: _Span, words: str, text: str) -> Statement | None:
    quote, own = words[span.start : span.end].strip(" ,;，、；*"), text[span.start : span.end]
    if len(quote) > MAX_QUOTE_CHARS:
        quote = re.sub(r"[,;，、；][^,;，、；]*$|\s\S*$", "", quote[:MAX_QUOTE_CHARS])
    times = " ".join(grammar["when"].findall(span.lead + own[: span.context]))
    scope = _marked(grammar, own[span.context :]) or _marked(grammar, times)
    if not quote or (span.kind == "order" and scope in (None, "turn")):
        return None
    is_unmarked_choice = span.kind == "choice" and scope in (None, "turn")
    if is_unmarked_choice and (grammar["fault"].search(own) or not _forbids(quote)):
        return None
    # In a long brief, or run on from a request, "never" mostly speaks of what is being made.
    is_detail = len(text) > _BRIEF_CHARS or _RUNS_ON.search(span.lead)
    if scope == "lasting" and is_detail and span.kind in ("rule", "choice"):
        is_meant = grammar["when"].search(span.lead + own) or grammar["asks"].search(own)
        scope = scope if is_meant or _forbids(quote) else "task"
    if span.kind == "pause" and not grammar["until"].search(own) and scope != "lasting":
        scope = "task" if scope == "task" and grammar["when"].search(own) else "turn"
    elif not scope and not grammar["asks"].search(own) and _EVERY_FILE in _forbids(quote):
        scope = "turn"  # a bare "don't overwrite" must not stop all work for the whole task
    everywhere = span.kind == "style" or bool(grammar["everywhere"].search(span.lead + own))
    return Statement(quote, scope or "task", span.kind, everywhere)


def _forbids(quote: str) -> list[str]:
    from .checking.constraints import constraints_of

    return [each.describe() for each in constraints_of(quote)]


def _marked(grammar: Grammar, text: str) -> Scope | None:
    """The shortest scope that the words name."""
    return next((scope for scope in SCOPES if grammar[scope].search(text)), None)


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
