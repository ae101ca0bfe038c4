"""Making outside text safe to quote in a note, a chat or a log."""

import re
import unicodedata

_FOLDED_BRACKETS = str.maketrans("[]{}<>［］｛｝＜＞﹇﹈﹛﹜﹤﹥", "()()‹›()()‹›()()‹›")
_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Cn"})
# Invisible, though Unicode files them under letters, marks or symbols.
_HIDDEN_OTHERS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")
# A mention, but not the @ inside an address or a version such as node@20.
_MENTION = re.compile(r"(?<![A-Za-z0-9])@|@(?=everyone|here|channel|room)", re.IGNORECASE)
# Hermes' gateway uploads the file that follows this tag in a reply.
_MEDIA_TAG = re.compile(r"(MEDIA):", re.IGNORECASE)
_URL = re.compile(r"\b([a-z][a-z0-9+.-]{1,15}://)(?:[^/\s]*@)?([^/?#\s'\"]*)[^\s'\"]*", re.I)
_CREDENTIAL = re.compile(
    r"\b(bearer|basic|token|password|api[_-]?key)([ =:]+)[\w.+/=~-]{12,}", re.I
)
_LINE_BREAK = re.compile(r"(?: {0,80}[\t-\r\x1c-\x1f\x85\u2028\u2029])+ *")
# Brackets may stay in short pairs, three deep, with no label such as a host's own notes have.
_PLAIN = r"(?:(?!: )[^\[\]])"
_PAIR = rf"\[(?:{_PLAIN}|\[(?:{_PLAIN}|\[{_PLAIN}{{0,40}}\]){{0,40}}\]){{0,40}}\]"
_ACTIVE = (
    r"\\(?=u[0-9a-f]{4})|<(?=[/|@!]|memory-context|system|untrusted)|\{(?=\{ ?(?:ask|search) ?:)"
    r"|@(?=(?:everyone|here|channel|room|all)\b)|(?<=MEDIA):"
)


def quote_safe(text: str, limit: int = 200) -> str:
    """One line of at most `limit` characters that cannot close a note, pose as a marker or ping."""
    # Reading a multiple of the limit leaves room for what is removed, and bounds the work.
    window = text[: limit * 8 + 256]
    line = " ".join(_visible(window).split()).translate(_FOLDED_BRACKETS)
    line = _MEDIA_TAG.sub(r"\1∶", _MENTION.sub("＠", line))
    if len(line) <= limit and len(window) == len(text):
        return line
    return line[: max(0, limit - 1)].rstrip() + "…" if limit > 0 else ""


def exact(text: str, limit: int = 200) -> str:
    """A name, a path or a person's words, as one line of a note. Cut after `limit` characters.

    It is unchanged, except that a character that could close the note, pose as the host or ping a
    whole chat is written as its `\\uXXXX` escape, which a model can read back.
    """
    window = text[: limit * 8 + 256]
    line = _LINE_BREAK.sub(" ", _visible(window)).strip()
    if len(line) > limit or len(window) < len(text):
        line = line[: max(0, limit - 1)].rstrip() + "…"
    line = re.sub(_ACTIVE, _escaped, line, flags=re.IGNORECASE)
    return re.sub(rf"({_PAIR})|[\[\]]", lambda found: found[1] or _escaped(found), line)


def exact_in_quotes(text: str, limit: int = 200) -> str:
    """`exact`, between quotation marks of a kind that it does not hold."""
    return enclosed(exact(text, limit))


def enclosed(safe: str) -> str:
    if '"' not in safe:
        return f'"{safe}"'
    return "“" + re.sub("[“”]", _escaped, safe) + "”"


def for_chat(safe: str) -> str:
    """What `exact` gave, set as code if a chat would read a mention, markup or a file in it."""
    if not re.search(r"[@<>\[\]*_~|`/\\]", safe):
        return safe
    return "`" + re.sub("`", _escaped, safe) + "`"


def in_quotes(safe: str) -> str:
    """Between quotation marks that nothing inside can close."""
    return '"' + safe.replace('"', "'") + '"'


def verbatim_safe(text: str) -> str:
    """For text whose lines and punctuation matter: it only loses the power to close a note."""
    return _visible(text).replace("[", "⟦").replace("]", "⟧")


def without_secrets(text: str) -> str:
    """Cut each URL down to its host, since a feed's address is its password, and mask tokens."""
    return _CREDENTIAL.sub(r"\1\2…", _URL.sub(r"\1\2/…", text))


def describe_error(error: BaseException) -> str:
    message = quote_safe(without_secrets(str(error)[:2000]))
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def from_argument(argument: str) -> str:
    """Under an ASCII locale, Python hands over a command's UTF-8 arguments as escaped bytes."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        return encodable(argument)


def encodable(text: str) -> str:
    """Replace lone surrogates, which neither SQLite nor a terminal accepts."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _visible(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _HIDDEN_OTHERS.sub("", _TERMINAL_ESCAPE.sub("", text))
    return "".join(
        character
        for character in text
        if character.isspace() or unicodedata.category(character) not in _HIDDEN_CATEGORIES
    )
