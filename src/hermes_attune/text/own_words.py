"""A person's prose, without the code, logs and quotations that they pasted into it."""

import re

from .ends import ends_of
from .pasted import typed_lines, typed_part

HEAD_CHARS = 1_200
TAIL_CHARS = 600
"""People say how things are going before or after what they paste, so only these are judged."""

_FENCED = re.compile(r'(```|~~~(?=[\w ]{0,12}\n)|""")[`~]*+.*?(?:\1[`~]*|\Z)', re.DOTALL)
_INLINE = re.compile(r"`(?<![a-zA-Z]`)[^`\n]{1,400}`|\bhttps?://\S+")
_CONTROL = re.compile(r"\x1b\[[\d;]*[a-zA-Z]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffd]")
# What follows the colon is material to work on, or somebody else's words.
_HANDS_OVER = re.compile(
    r"""(?: \b(?: summari[sz]e | proofread | rewrite | reword | rephrase | paraphrase | translate
                | classify | shorten | sentiment | tone\ of | grammar | (?:reply|respond)\ to
                | (?:edit|polish|improve|correct|analy[sz]e)\ (?:this|the\ following|my)
                | traduce | traduz[a]? | resum[ae] | übersetze? | fasse | переведи | перепиши )\b
          | 翻译 | 总结 | 润色 | 翻訳 | 英訳 | 要約 | 添削 ) [^:：\n.!?]{0,60}
      | \b(?<!\bi\ )(?<!\byou\ )(?<!\bi\ just\ )(?<!\bi\ already\ )
        (?: wrote | writes | said | texted | posted | replied | emailed | sent\ (?:me\ |us\ )?this
          | (?:message|email|ticket|review|comment|text|note)\ (?:from\ [\w ]{1,30}|says|reads)
          | (?:sample|example|test)\ (?:input|string|text|tweet|message|sentence)[\w ]{0,30}
          | subject\ line | caption | headline | lyrics
          | escribió | escreveu | schrieb | schreibt | написала? | пишет ) (?:\ (?:me|this|back))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_REPORTS = re.compile(
    r"\b(?:said|wrote|texted|replied|emailed|escribió|escreveu|schrieb|написала?)"
    r"(?: me| this| back)?[:：]\Z",
    re.IGNORECASE,
)
_ASKS_FOR_WORK = re.compile(
    r"\b(?:summari|proofread|rew[or]|rephrase|paraphrase|translate|classify)", re.IGNORECASE
)
_QUOTED = re.compile(r"""\s*(?:["“„«].*?["”“»]|['‘].*?['’](?!\w))""")
_FIRST_PERSON = re.compile(
    r"\b(?:i|im|ive|my|estoy|tengo|estou|tô|tenho|eu|ich|я|мне|меня)\b", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"[.!?…]\s+")
_SPEECH_CHARS = 400
_COLON = re.compile(r":\s|：")
_FORWARDED = re.compile(
    r"^(?:-+ ?(?:Forwarded|Original) [Mm]essage|Begin forwarded|From: .*\n(?:Sent|To|Date|Subject):"
    r"|On .{6,100} wrote:$(?!\s*>))",
    re.MULTILINE,
)
_CLOSING_ASK = re.compile(r"[a-z]|(?:Can|Could|What|How|Why|Please|Also|Make|Keep|Help)\b")
_INTRODUCTION_CHARS = 300


def own_words(typed: str, *, whole: bool = False) -> str:
    """`whole` keeps inline code, links and the middle of long prose, for quoting."""
    text = ends_of(typed)
    if "```" in text or "~~~" in text or '"""' in text:
        text = _FENCED.sub("\n\n", text)
    if not whole and ("`" in text or "://" in text):
        text = _INLINE.sub(" ", text)
    if not text.isprintable():
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        unreadable = text.count("\0") + text.count("\ufffd")
        if unreadable > 8 and unreadable * 20 > len(text):
            return ""  # binary data
        text = _CONTROL.sub("", text)
    if ":" in text or "：" in text:
        text = _without_material(text)
    text = text.strip()
    prose = "\n".join(typed_lines(text.split("\n"))) if "\n" in text else typed_part(text)
    if not whole and len(prose) > HEAD_CHARS + TAIL_CHARS:
        return f"{prose[: HEAD_CHARS - 1].rstrip()}\n{prose[-TAIL_CHARS:].lstrip()}"
    return prose


def _without_material(text: str) -> str:
    start = _start_of_material(text)
    if start is None:
        return text
    introduction, rest = text[:start], text[start:]
    material, _, last = rest.strip().rpartition("\n\n")
    if material and _CLOSING_ASK.match(last):
        return f"{introduction}\n\n{last}"
    if _REPORTS.search(introduction) and not _ASKS_FOR_WORK.search(introduction):
        return introduction + _after_speech(rest)
    return introduction


def _after_speech(rest: str) -> str:
    """The writer's own words after what somebody said on the same line."""
    speech, _, below = rest.partition("\n")
    if not speech.strip() or len(speech) > _SPEECH_CHARS:
        return ""
    if quoted := _QUOTED.match(speech):
        return rest[quoted.end() :]
    # Once the speaker has said "I", a later "I" is most likely theirs too.
    back = _FIRST_PERSON.search(speech)
    ends = [*_SENTENCE_END.finditer(speech, 0, back.start() if back else len(speech))]
    if back and ends:
        return " " + rest[ends[-1].end() :]
    return f"\n{below}" if not back and _FIRST_PERSON.match(below.lstrip()) else ""


def _start_of_material(text: str) -> int | None:
    if colon := _COLON.search(text, 0, _INTRODUCTION_CHARS):
        opening = max(0, colon.start() - 80)
        for found in _HANDS_OVER.finditer(text, opening, colon.start()):
            if found.end() == colon.start():
                return colon.start() + 1
    forwarded = _FORWARDED.search(text) if "\n" in text else None
    return forwarded.start() if forwarded else None
