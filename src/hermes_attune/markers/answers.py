"""Taking the term out of a model's answer, which may come with reasoning and chatter."""

import json
import re

from ..text.safe import exact

MAX_TERM_CHARS = 80
MAX_NAME_CHARS = 200
"""For a term without spaces, such as a path."""
MAX_TERM_WORDS = 10
_READ_CHARS = 4_000

_TAGS = "think|thinking|reasoning|thought|analysis|reasoning_scratchpad"
_REASONING_END = re.compile(
    rf"</(?:{_TAGS})>|\[/think\]|◁/think▷|<\|channel\|>final<\|message\|>", re.I
)
_REASONING_START = re.compile(rf"<(?:{_TAGS})>|\[think\]|◁think▷|<\|channel\|>", re.I)
_WRAPPING = re.compile(r"```[\w-]*\n|```|</?answer>|<\|\w+\|>")
# Not every opening bracket: `[id].tsx` and `{name}.py` are names.
_JSON = re.compile(r"""(?:\[\s*)?\{\s*(?:["'}]|\w+:|\Z)|\[\s*(?:["\]]|\Z)""")
_LABEL = re.compile(
    r"^[\W_]{0,4}(?:final |exact |the )?(?:answer|term|name|result|答案|答え|respuesta|ответ)"
    r"\**\s?[:：]\**\s*(\S.*)",
    re.I | re.M,
)
_REFUSAL = re.compile(
    r"\W*(?:(?:none|null|n/a|unknown|unclear)\W*(?:$|[(—–:-]|of\b|fits\b)|(?-i:NONE)\b|sorry\b"
    r"|i(?:['’]m| am) (?:sorry|not sure|unable|afraid)|i (?:do not|don['’]t|cannot|can['’]t)\b"
    r"|(?:could|can) you\b|as an ai\b|there is no\b|no (?:idea|match)\b|not (?:sure|enough)\b)",
    re.I,
)
_PLEASANTRY = re.compile(
    r"(?:sure|certainly|of course|okay|ok|hmm+|well|ah|got it)(?:[!,.]+\s*|$)", re.I
)
_MUSING = re.compile(r"(?:let me|let['’]s|the user|we need|i need|here(?: is|['’]s))\b", re.I)
_LEAD_IN = re.compile(
    r"""
    (?:i\ (?:think|believe)\ |so,?\ )?
    (?: (?:the\ (?:\w+\ )?(?:term|name|word|answer|thing|phrase)|what\ you)\b.{0,120}?
          \ (?:is|would\ be)
      | you(?:['’]re|\ are)?(?:\ (?:probably|likely|may\ be|might\ be))?
          \ (?:mean|(?:thinking\ of|referring\ to|looking\ for|describing))
      | (?:it|that|this)(?:['’]s|\ is|\ would\ be|\ sounds\ like|\ refers\ to)
      | .{1,120}?\ (?:is|are)(?=\ (?:called|known\ as)\ )
    )(?:\ (?:probably|likely|most\ likely|called|known\ as))*:?\ (?:(?-i:an?|the)\ )?
    """,
    re.I | re.VERBOSE,
)
_EMPHASIS = re.compile(r'\*\*([^*]{1,80})\*\*|`([^`]{1,80})`|["“]([^"”]{1,80})["”]')
_LIST_ITEM = re.compile(r"(?:[-*•]|\d[.)]) +")
_ALTERNATIVES = re.compile(r'(?<=\S) (?:\||OR) (?=\S)|(?<=\w)\|(?=\w)|(?<=["”*]) or (?=["“*])')
_EXPLANATION = re.compile(
    r"(?<!\b[A-Z])(?<!\b[DMS][rt])(?<!\bvs)[.!] +(?=[A-Z])|。| [—–-] |—"
    r"|, (?:which|an?|also|because)\b| \((?=[^)]{25})|: (?=.{25})| is an? "
)


class UnusableAnswer(ValueError):
    """The model answered, but with neither a term nor NONE."""


def read_terms(answer: str) -> list[str]:
    """No term for NONE, one, or two when the model finds the description ambiguous."""
    for line in _candidate_lines(_without_reasoning(answer)):
        if _REFUSAL.match(line):
            return []
        parts = _ALTERNATIVES.split(_without_lead_in(line))
        terms = [_quotable(_bare(part)) for part in parts]
        if all(terms):
            distinct = {term.casefold(): term for term in terms if not _REFUSAL.match(term)}
            return list(distinct.values())[:2]
    raise UnusableAnswer("the model's answer held no term")


def _quotable(term: str) -> str:
    words = len(term.split())
    limit = MAX_NAME_CHARS if words == 1 else MAX_TERM_CHARS
    return exact(term, limit) if words <= MAX_TERM_WORDS else ""


def _without_reasoning(answer: str) -> str:
    after = _REASONING_END.split(answer)[-1]
    # Reasoning that never closes was cut off, and holds no answer.
    text = _REASONING_START.split(after, maxsplit=1)[0][-_READ_CHARS:]
    return _WRAPPING.sub("", text).strip()


def _candidate_lines(text: str) -> list[str]:
    """The lines that may hold the term, likeliest first."""
    if _JSON.match(text):
        return [_json_terms(text)]
    if labelled := _LABEL.findall(text):
        return [labelled[-1]]
    lines = [_without(_PLEASANTRY, line.strip()) for line in text.splitlines()]
    lines = [line for line in lines if line and not line.endswith((":", "："))]
    if len(lines) == 2 and all(_LIST_ITEM.match(line) for line in lines):
        return [" | ".join(_without(_LIST_ITEM, line) for line in lines)]
    lines = [_without(_LIST_ITEM, line) for line in lines]
    ends = lines[:1] + lines[1:][-1:]
    return [line for line in ends if not _MUSING.match(line)]


def _json_terms(text: str) -> str:
    try:
        value = json.JSONDecoder().raw_decode(text)[0]
    except (ValueError, RecursionError):
        return ""
    if isinstance(value, dict):
        value = [value.get("term") or value.get("answer") or value.get("name")]
    return " | ".join(each for each in value if isinstance(each, str))


def _without_lead_in(line: str) -> str:
    rest = _without(_LEAD_IN, line)
    if _ALTERNATIVES.search(rest):
        return rest
    marked = _EMPHASIS.match(rest)
    if not marked and len(rest.split()) > MAX_TERM_WORDS // 2:
        marked = re.search(r"\*\*([^*]{1,80})\*\*", rest)
    return marked[marked.lastindex or 0] if marked else rest


def _bare(term: str) -> str:
    term = _EXPLANATION.split(term.strip(), maxsplit=1)[0].strip()
    if any(map(str.isalnum, term)):
        term = term.rstrip(".,。")
    if marked := _EMPHASIS.fullmatch(term):
        term = marked[marked.lastindex or 0]
    if len(term) > 2 and term[0] + term[-1] in ("''", "**", "「」", "«»"):
        term = term[1:-1]
    return term.strip()


def _without(opening: re.Pattern[str], line: str) -> str:
    found = opening.match(line)
    return line[found.end() :] if found else line
