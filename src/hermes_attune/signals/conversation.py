"""What the turns before a message add to the case for frustration.

Each finding is worth some logits. They are set by judgement, as there are no labelled
conversations to fit them on, and only a third identical request is enough without the words.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..formats.transcript import Exchange
from ..text.tokens import words_of
from .scope import word_set

ASKED_AGAIN = "the same request again"
ASKED_THRICE = "the same request a third time"
FIX_FAILED = "a claimed fix did not work"
FIX_CORRECTED = "a correction after a claimed fix"
TOOLS_FAILED = "tool failures in a row"
_LOGITS = {
    ASKED_AGAIN: 2.8,
    ASKED_THRICE: 10.0,
    FIX_FAILED: 3.8,
    FIX_CORRECTED: 1.8,
    TOOLS_FAILED: 1.0,
}
_READ_CHARS = 600
_FAILURES_IN_A_ROW = 3
_LEAST_REQUEST_WORDS = 3
_SAME_SHARE = 0.8
_NUMBER = re.compile(r"\d+")
_POLITE = word_set("please pls can could you the a")
# Requests that are meant to be repeated.
_ASKS_FOR_MORE = word_set("""
    another next more continue keep proceed status run rerun check commit otro otra siguiente outro
    próximo weiter nächste ещё дальше 再 继 次
""")

_CLAIM = re.compile(
    r"(?<!not )(?<!n't )(?<!be )\b(?:fixed|resolved|corrected|solved|patched)\b|^done\b"
    r"|should (?:now )?(?:work|fix|resolve|pass|build|compile|be (?:fixed|working|gone|good))"
    r"|(?:works|passes|working) now|now (?:works|passes)|(?:this|that) (?:will fix|fixes)"
    r"|try (?:it |that |running it )?(?:again|now)"
    r"|arreglad|corregid|solucionad|debería funcionar|corrigi|resolvid|consert|deve funcionar"
    r"|behoben|korrigiert|gefixt|sollte (?:es |das )?(?:jetzt|nun)|исправ[ил]|починил"
    r"|должно (?:за)?работать|已?修复|修好|已解决|改好|应该可以"
    r"|修正しました|直しました|解決しました|はずです"
)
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
_CORRECTION = re.compile(
    r"(?:no|nope|wrong|nein|não|нет)[,.!]|(?:that|this|it)(?:'?s| is) (?:not|wrong)"
    r"|you (?:didn'?t|did not|haven'?t|missed|forgot)|不对|不是|違う"
)


def evidence_of(words: str, history: Sequence[Exchange]) -> dict[str, float]:
    """Each finding, worded as a cue, with what it adds to the logit."""
    requests = [each.typed for each in history[-4:] if each.answered][:-3:-1]
    reply, calls = history[-1].reply, history[-1].calls[-_FAILURES_IN_A_ROW:]
    found = []
    if repeats := _repeats(words, requests):
        found.append(ASKED_AGAIN if repeats == 1 else ASKED_THRICE)
    said = _plain(words)
    answer = FIX_FAILED if _FAILED.search(said) else _CORRECTION.match(said) and FIX_CORRECTED
    if answer and (_CLAIM.search(_plain(reply)) or _CLAIM.search(_plain(reply[-_READ_CHARS:]))):
        found.append(answer)
    if sum(call.status == "failed" for call in calls) == _FAILURES_IN_A_ROW:
        found.append(TOOLS_FAILED)
    return {finding: _LOGITS[finding] for finding in found}


def _repeats(words: str, requests: list[str]) -> int:
    """How many of the last requests in a row were this one. Short commands recur innocently."""
    now = _content_of(words[:_READ_CHARS])
    if len(now) < _LEAST_REQUEST_WORDS or not _ASKS_FOR_MORE.isdisjoint(now):
        return 0
    count = 0
    for request in requests:
        then = _content_of(request[:_READ_CHARS])
        # A changed word or number makes a new request; an added word may only be insistence.
        if not then <= now or len(then) < _SAME_SHARE * len(now) - 1 or not then:
            break
        count += 1
    return count


@lru_cache(maxsize=64)  # this message is the last request of the next turn
def _content_of(text: str) -> frozenset[str]:
    return frozenset([*filter(str.isalpha, words_of(text)), *_NUMBER.findall(text)]) - _POLITE


def _plain(text: str) -> str:
    return text[:_READ_CHARS].lower().replace("’", "'")
