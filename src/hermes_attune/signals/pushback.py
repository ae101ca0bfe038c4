"""Whether a message pushes back on what the agent last did."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from ..core.signals import Signals
from ..formats.transcript import Exchange
from ..text.own_words import own_words

Outcome = Literal["failed", "confirmed", "unknown"]
MAX_IN_A_ROW = 12

_FAILED = re.compile(
    r"\bstill (?:not|no|nothing|the same|same|broken|wrong|there|red|blank|empty|fail|crash|get"
    r"|see|happen|show|hang|throw|err|say|miss|stuck|\d|(?:does|do|is|ca|wo|are)n'?t|does not)"
    r"|\bsame (?:error|problem|issue|thing|result|bug|crash|failure)"
    r"|\bno (?:change|difference|luck)"
    r"|\b(?:did|does)(?:n'?t| not) (?:work|help|fix|change)|\bnot (?:fixed|working)"
    r"|nothing(?: has)? changed|\b(?:broke|broken|failed|fails|crashed|wrong) again"
    r"|sigue (?:sin|igual|fallando|dando|saliendo)|mismo error|todavía no|ainda não|mesmo erro"
    r"|continua (?:igual|dando|sem|com|quebr)|immer noch|(?:gleiche|selbe)[rn]? fehler"
    r"|вс[её] (?:ещ[её]|равно) не|та же ошибка|не помогло|(?:опять|снова) (?:не|ошибк|пада)"
    r"|还是(?:不|没|报错|一样|错)|還是(?:不|沒|一樣)|仍然|依然|同样的错|又报错"
    r"|まだ(?:直|動か|エラー|ダメ|だめ)|同じエラー|直って(?:い)?ない|変わ(?:ら|って)ない"
)
_PATTERNS = {
    "persists": _FAILED,
    "ignored": re.compile(r"\bi (?:already )?(?:told you|said|asked|didn'?t ask)\b"),
    "stop": re.compile(r"^(?:stop|wait|hold on)(?:[,.!]|$)"),
}
_WORKS = re.compile(r"\b(?:that|it) (?:worked|fixed it|works now)|\bnow it (?:all )?works")


def read_pushback(
    typed: str, words: str, earlier: Sequence[Exchange], marked_wrong: Mapping[str, int] = {}
) -> Signals:
    found = {kind: each.search(words.lower()) for kind, each in _PATTERNS.items()}
    cues = {kind: [match[0]] for kind, match in found.items() if match}
    return Signals(pushback=dict.fromkeys(cues, 0.9), cues=cues)


def outcome_of(attempt: Exchange, answer: str) -> Outcome:
    """What the person's next message, as they typed it, says of an attempt."""
    words = own_words(answer)
    if "persists" in read_pushback(answer, words, [attempt]).pushback:
        return "failed"
    return "confirmed" if _WORKS.search(words.lower()) else "unknown"


def failures_in_a_row(earlier: Sequence[Exchange]) -> int:
    """Counting the one that the message in hand reports."""
    answered = [each for each in earlier[-MAX_IN_A_ROW:] if each.answered]
    count = 1
    while count < len(answered):
        if outcome_of(answered[-count - 1], answered[-count].typed) != "failed":
            break
        count += 1
    return count
