"""How days are named in English, German, Spanish, Portuguese, Russian, Chinese and Japanese.

The patterns are for folded text: lower case, without Latin accents.
"""

import re


def _pattern(spaced: str, unspaced: str = "") -> str:
    return rf"\b(?:{spaced})\b" + (f"|{unspaced}" if unspaced else "")


def _any(spaced: str, unspaced: str = "") -> re.Pattern[str]:
    return re.compile(_pattern(spaced, unspaced))


def _one_of(*choices: tuple[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"({_pattern(*choice)})" for choice in choices))


def index(found: re.Match[str]) -> int:
    """Which choice of NEAR_DAY or WEEKDAY it was."""
    return (found.lastindex or 1) - 1


NEAR_OFFSETS = (2, -2, 1, -1, 0)
NEAR_DAY = _one_of(
    (
        "day after tomorrow|ubermorgen|pasado manana|depois de amanha|послезавтра",
        "[后後]天|明後日|あさって",
    ),
    ("day before yesterday|vorgestern|anteayer|anteontem|позавчера", "前天|一昨日|おととい"),
    (
        r"tomm?orr?ows?|tmrw?|(?<!heute )(?<!guten )(?<!am )morgen|(?<!la )(?<!esta )manana"
        "|amanha|завтра",
        "明[天日早晚]|あした",
    ),
    ("yesterdays?|gestern|ayer|ontem|вчера", "昨[天日]|きのう"),
    (
        "todays?|tonight|this (?:morning|afternoon|evening)|(?:my|the) day(?! after| before)"
        "|heute|hoy|esta (?:manana|tarde|noche|noite)|hoje|сегодня",
        "今[天日晚夜]|きょう",
    ),
)
_WEEK = "(?:[周週]|星期|礼拜)"
# "Sat" and "sun" are words too, as are Portuguese "segunda" to "sexta", which mean 2nd to 6th.
WEEKDAY = _one_of(
    (
        r"mon(?:days?)?|montag\w*|lunes|segunda.feira|(?<=na )segunda|понедельник\w*",
        f"{_WEEK}一|月曜",
    ),
    (r"tue(?:s|sdays?)?|dienstag\w*|martes|terca|вторник\w*", f"{_WEEK}二|火曜"),
    (r"wed(?:s|nesdays?)?|mittwoch\w*|miercoles|quarta|сред[ауые]", f"{_WEEK}三|水曜"),
    (r"thu(?:rs?|rsdays?)?|donnerstag\w*|jueves|quinta|четверг\w*", f"{_WEEK}四|木曜"),
    (r"fri(?:days?)?|freitag\w*|viernes|sexta|пятниц\w", f"{_WEEK}五|金曜"),
    (r"saturdays?|(?<=on )sat|samstag\w*|sabado|суббот\w", f"{_WEEK}六|土曜"),
    (r"sundays?|(?<=on )sun|sonntag\w*|domingo|воскресень\w", f"{_WEEK}[日天]|日曜"),
)
_UNIT = r"(?: (?:week|month|mon|tue|wed|thu|fri|sat|sun)\w*)"
NEXT = _any(
    rf"(?:next|following){_UNIT}|after next|a week (?:on|from)|(?:uber)?nachste\w?|kommende\w?"
    r"|proxim[oa]|que (?:viene|vem)|следующ\w+",
    "下个?[周週月星礼]|来[週月]",
)
AFTER_NEXT = _any(r"after next|ubernachste\w?", "下下|再来")
LAST = _any(
    rf"(?:last|past|previous){_UNIT}|letzte\w?|vergangene\w?|pass?ad[oa](?! manana)|прошл\w+",
    "上个?[周週月星礼]|先[週月]",
)
WEEKEND = _any("weekend|wochenende|fi[nm] de semana|выходны[ех]", "[周週]末")
WEEK = _any(r"week|woche|semana|недел\w", "[这這本下上]个?(?:[周週]|星期)|[今来先]週")
MONTH = _any(r"month|monat|mes|месяц\w?", "[这這本下上]个?月|[今来先]月")
PAST_TENSE = _any(
    "did|had|was(?= (?:i|on|my|the)\\b)|were|missed|hatte|tuve|tive|был[аои]?", "ました|でした"
)
EARLIER = _any(
    "earlier|so far|this morning|heute (?:morgen|fruh)|esta manana|утром", "今[朝早]|上午"
)
_NO_HOUR = r"(?! \d+(?:[:.]\d\d| ?[ap]m|\b(?! (?:jan|feb|ma|apr|ju|aug|sep|o[ck]t|nov|de))))"
UP_TO = _any(rf"(?:by|before|until|till|bis|hasta|ate|до){_NO_HOUR}", "之前|まで")
RANGE = _any(
    r"between|through|thru|\w+(?:day|\dth|\dst|\dnd|\drd)(?: to | ?[-–] ?)\w+|zwischen|entre",
    "[到至]|から",
)
OTHER_DAYS = _any(
    r"move|reschedule|postpone|push|instead|another|other|after(?! next| tomorrow)|verschieb\w+"
    r"|when am i|mover|cambiar|remarcar|перенес\w+",
    "改到|推迟|ずら|変更",
)
WHEN_IS = re.compile(
    r"\b(?:when(?:['’]?s| is| are| do i have| am i)|what (?:time|day) is|wann (?:ist|habe? ich)"
    r"|cuando (?:es|tengo)|quando (?:e|tenho)|когда(?: у меня)?) ([^?.!\n]{2,60})"
    r"|([^\s，。、]{2,20}?)(?:是?什么时候|はいつ)"
)
ANY_EVENT = """meeting meetings appointment event call deadline due free busy available slot
    calendar scheduled termin frei reunion reuniao cita libre livre встреча свободен
    会议 会議 予定"""

_NUMBERS = "a|two|three|four|five|six|seven|eight|nine|ten"
COUNTED = re.compile(
    r"\b(?:(?P<within>next|coming|within|nachsten|proxim[oa]s|ближайшие)|in|en|em|через)"
    rf" (?P<count>\d\d?|{_NUMBERS}|few|couple of)"
    r" (?:(?P<weeks>weeks?|wochen|semanas|недел\w)|days?|tagen?|dias|дн\w\w?)\b"
)

_MONTHS = (
    "jan(?:uary?|eiro)?|enero|январ[яе]",
    "feb(?:ruary?|rero)?|fevereiro|феврал[яе]",
    "mar(?:ch|zo?|co)?|март[ае]",
    "apr(?:il)?|abril|апрел[яе]",
    "may|mayo|maio?|ма[яе]",
    "jun(?:e|io?|ho)?|июн[яе]",
    "jul(?:y|io?|ho)?|июл[яе]",
    "aug(?:ust)?|agosto|август[ае]",
    "sep(?:t|tember|tiembre)?|setembro|сентябр[яе]",
    "o[ck]t(?:ober|ubre)?|outubro|октябр[яе]",
    "nov(?:ember|iembre|embro)?|ноябр[яе]",
    "de[cz](?:ember|embro)?|diciembre|декабр[яе]",
)
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b"
_TH = r"(?:st|nd|rd|th|\.|º)?"
_DAYS = rf"(?P<day>[0-3]?\d){_TH}(?: ?(?:-|–|to) ?(?P<more>[0-3]?\d){_TH})?"
_YEAR = r"(?:,?(?: de)? (?P<year>20\d\d))?"
DATES = tuple(
    map(
        re.compile,
        (
            r"\b(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b",
            r"(?:(?P<year>20\d\d)年)?(?:(?P<month>\d\d?)月)?(?P<day>\d\d?)[日号號](?![間间後后])",
            rf"(?<![\w:]){_DAYS} ?(?:of |de )?{_MONTH}{_YEAR}",
            rf"\b{_MONTH}\.? (?:the )?{_DAYS}(?![\w:]| ?[ap]m\b){_YEAR}",
            r"(?<![\w.])(?P<day>[0-3]?\d)\.(?P<month>[01]?\d)\.(?P<year>20\d\d)?(?!\d)",
            r"(?<![\w/])(?!1/1 |24/7|[13]/[24] (?:an? )?(?:h|day))"
            r"(?P<day>\d\d?)(?P<either>/)(?P<month>\d\d?)(?:/(?P<year>20\d\d))?\b",
            r"\b(?:the|on) (?P<day>[0-3]?\d)(?:st|nd|rd|th)\b(?! (?:floor|time|one|meeting|week))",
            rf"\b(?:in|for|during|im|en|em|в) {_MONTH}{_YEAR}",
        ),
    )
)


def month(written: str) -> int:
    if written.isdigit():
        return int(written)
    return next(number for number, names in enumerate(_MONTHS, 1) if re.fullmatch(names, written))


def count(written: str) -> int:
    """A few days are taken as four."""
    if written.isdigit():
        return int(written)
    names = _NUMBERS.split("|")
    return names.index(written) + 1 if written in names else 4
