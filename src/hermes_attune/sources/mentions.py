"""Plain ways of asking for what a built-in source knows, which need not be any topic.

Each needs a question or a possessive, so that "add an unread badge" asks nothing. The patterns are
for folded text: lower case, without Latin accents.
"""

import re
from functools import cache, lru_cache

from ..text.keywords import fold

MAX_CHARS = 400
_MAIL = r"(?:e-?mails?|mails?|inbox|notifications?|review requests?)\b"
_WHAT = r"what(?:['’]?s| is| are| was)"
_END = r"(?= *(?:[?.!,]|$|today|yet|from|for me|waiting|please|and |or |on github|since|this|do i))"

# Each source's topic, and what asks about it.
_MENTIONS = {
    "notifications": (
        "review",
        rf"\b(?:any|anything in|check|read|how many|do i have|did i get|have i got|i have|got"
        rf"|show|show me|list|summari[sz]e|{_WHAT} in|{_WHAT} new in)"
        rf" (?:(?:my|any|new|unread|github|important|an?) ){{0,3}}{_MAIL}{_END}"
        rf"|^(?:new|unread|github) {_MAIL}\W*$|\bwho (?:has )?(?:e-?mailed|wrote to) me\b"
        r"|\b(?:did|has) \w+ e-?mail(?:ed)? me\b|\banything (?:new |waiting )?(?:for me )?on github"
        r"|\b(?:neue|ungelesene) (?:e-?mails?|mails?|benachrichtigungen)\b"
        r"|\b(?:correos?|e-?mails?|notificac\w+) (?:nuev|nov|sin leer|nao lid)"
        r"|\b(?:новые|непрочитанн\w+) (?:письма|писем|уведомлени)|\bпроверь (?:мою )?почту"
        r"|(?:新|未读|未讀)的?(?:邮件|郵件|通知)|(?:未読|新着)の?(?:メール|通知)",
    ),
    "calendar": (
        "schedule",
        r"\b(?:on|in|check|show|at) my (?:calendar|agenda|schedule|diary)\b(?! app| comp| widget)"
        r"|\bmy (?:next|first|last) (?:meeting|appointment|call)\b|\bam i (?:free|busy|booked)\b"
        r"|\bmy (?:day|week|weekend|month|morning|afternoon) look|\bany (?:meetings|deadlines)\b"
        r"|\b(?:what|anything|meetings) (?:do|did) i have (?:on |for )?"
        r"(?:to(?:day|morrow|night)|yesterday|this|next|last|the \d|\w+day\b)"
        r"|\b(?:mein\w* kalender|meine termine|mi agenda|minha agenda|мо[её]м календаре)\b"
        r"|\bque (?:tengo|tenho) (?:el|na|no|para|hoy|hoje|manana|amanha|esta)\b|我的日程|私の予定",
    ),
    "activity": (
        "review",
        r"\b(?:what|which) branch (?:am i|are we|is this)|\bwhat (?:was i|were we) working on"
        r"|\bhow long have (?:i|we) been (?:working|coding|at (?:it|this))"
        r"|\bwhat (?:did|have) i (?:change|commit|work on)|\b(?:any|my) uncommitted\b"
        r"|\bmy (?:last|latest|recent) commits?\b|\bwhere did i leave off"
        r"|\b(?:welchem branch|que rama|qual branch|какой ветке)\b|哪个分支|どのブランチ",
    ),
    "system": (
        "performance",
        r"\bmy (?:battery|disk|ram|cpu)\b|\bhow much (?:free )?(?:battery|disk|ram|memory|space)"
        rf" (?:space )?(?:do i|is left|is free|have i|left)|\b{_WHAT} (?:using|eating|hogging)"
        r" (?:all )?(?:my|the) (?:cpu|ram|memory|disk)|\b(?:mein akku|mi bateria|minha bateria)\b",
    ),
    "health": (
        "health",
        rf"\b(?:{_WHAT}|how(?:['’]?s| is| was)|check|show) my (?:readiness|recovery|hrv|pulse"
        r"|(?:resting )?heart rate|body battery|(?:stress|focus) (?:level|score)|step count|eeg)\b"
        r"|\bmy (?:headset|oura|whoop|fitbit|garmin|wearable) (?:say|show|read)"
        r"|\bhow many steps have",
    ),
    "weather": (
        "weather",
        rf"\b(?:{_WHAT}|how(?:['’]?s| is)|check) the (?:weather|forecast){_END}"
        r"|\b(?:when|what time) (?:is|does) (?:the )?sun ?set\b",
    ),
}


def mentioned(source: str, words: str) -> dict[str, float]:
    """The source's topic, if the words ask about it."""
    if source in _MENTIONS and _pattern(source).search(_ends(words)):
        return {_MENTIONS[source][0]: 1.0}
    return {}


@lru_cache(maxsize=1)
def _ends(words: str) -> str:
    """A question stands at the start or the end of a long message."""
    half = MAX_CHARS // 2
    return fold(words if len(words) <= MAX_CHARS else f"{words[:half]}\n{words[-half:]}")


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(_MENTIONS[source][1])
