"""Short replies that end a task or answer an offer, in the detector's seven languages."""

import re
from typing import Literal

Outcome = Literal["accepted", "declined", "ignored"]

_OPENING_CHARS = 160
_LEAD_IN = r"^\W*(?:(?:ok(?:ay)?|oh|ah|um+|hm+|well|thanks|thank you|no problem|no worries)\W+)*"
_DECLINES = re.compile(
    _LEAD_IN
    + r"(?:(?:no|nein|n[aã]o|нет)(?=\s*(?:$|[^\w\s]|thank|need|gracias|danke|obrigad|спас))"
    r"|(?:nope|nah|not now|not yet|later|maybe later|skip (?:it|that)|leave it|ignore (?:it|that)"
    r"|don't bother|never ?mind|ahora no|luego|jetzt nicht|später|agora não|depois"
    r"|не надо|не нужно|не сейчас|потом)\b"
    r"|不用|不要|不了|先不|算了|いいえ|いらない|結構です|あとで|後で)"
    r"|\b(?:stop|quit|don't|do not) (?:keep )?(?:suggest|offer|remind|nagg)"
)
_ACCEPTS = re.compile(
    _LEAD_IN + r"(?:(?:yes|yeah|yep|yup|sure|go ahead|go for it|do (?:it|that)|please do"
    r"|good idea|sounds good|let's do|sí|dale|vale|hazlo|ja|gerne?|mach das"
    r"|sim|pode|faça|да|давай)\b"
    r"|(?:ok(?:ay)?|si|alright)\W*(?:$|please|do |go |let's)"
    r"|(?:好|好的|好啊|好吧|可以|行|是的)(?:\W|$)|はい|お願い|うん)"
)
_CLOSES = re.compile(
    r"\b(?:thanks|thank you|thx|cheers|perfect|lgtm|looks good|ship it|all done|that's (?:all|it)"
    r"|that (?:worked|did it|fixed it)|works now|what(?:'s| is)? next|anything else"
    r"|gracias|perfecto|danke|perfekt|obrigad[oa]|perfeito|спасибо|отлично)\b"
    r"|谢谢|搞定|ありがとう|できました"
)
_GOES_ON = re.compile(
    r"\b(?:but|still|however|for nothing|pero|aber|mas|но)\b|但|还是|でも|けど|まだ"
)


def outcome_of(words: str) -> Outcome:
    opening = _opening(words)
    if _DECLINES.search(opening):
        return "declined"
    return "accepted" if _ACCEPTS.search(opening) else "ignored"


def closes_a_task(words: str) -> bool:
    opening = _opening(words)
    return bool(_CLOSES.search(opening)) and not _GOES_ON.search(opening)


def _opening(words: str) -> str:
    return words[:_OPENING_CHARS].lower().replace("’", "'")
