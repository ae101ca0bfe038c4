"""A person's prose, without the code, logs and quotations that they pasted into it."""

import re

HEAD_CHARS = 1_200
TAIL_CHARS = 600
"""People say how things are going before or after what they paste, so only these are judged."""

_FENCED = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_INLINE = re.compile(r"`[^`\n]{1,400}`|\bhttps?://\S+")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffd]")
_PASTED_START = re.compile(
    r"""
      >(?![.:_<])                                            # a quotation
    | (?:\$|PS\ [A-Z]:\S*>|[\w.-]+@[\w.-]+:\S*[$\#])\        # a shell prompt
    | \[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d | \[?\d\d:\d\d:\d\d
    | [A-Z][a-z]{2}\ +\d{1,2}\ \d\d:\d\d:\d\d
    | \[(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|(?:debug|info|warn|error))\]
    | (?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL|FAILED|PASSED)(?::|\ +[\w./]+[.:/]\w)
    | (?:error|warning|fatal|panic|hint)(?:\[\w+\])?:\ | npm\ (?:ERR!|WARN|error)
    | (?:Uncaught\ )?[\w.]*(?:Error|Exception):\ | Caused\ by: | Traceback\ \(most
    | File\ "[^"]+",\ line\ \d | at\ [\w.$<>]+\ ?\(\S*[:.]\S*\) | at\ \S+:\d+
    | [\w./\\-]+\.\w{1,5}[:(]\d+[:,)]
    | diff\ --git | @@\ -\d | (?:\+\+\+|---)\ [ab]/
    | (?:def|class)\ \w+(?:\(.*\))?(?:\ ->.*)?:$ | import\ [\w.]+$ | from\ [\w.]+\ import\ 
    | (?:const|let|var)\ \w+\ = | \#include | //\  | /\* | </?[a-zA-Z][\w-]*(?:\ [^>]*)?>
    | "[\w.-]+":\ | [\w.\[\]]+\ [+-]?=\ \S
    """,
    re.VERBOSE,
)
_CODE_END = re.compile(r"(?:[^{]\{|\);|[\w\"'\]];|^[})\]]+[;,]?)$")
_LIST_ITEM = re.compile(r"[-*•]\ |\d+[.)]\ ")
# A person who pastes an error on one line tends to go on after it.
_AFTERTHOUGHT = re.compile(r"(?:\.\.\.|…| -- | — | <-+ ?)\s*(?=\w)")


def own_words(typed: str) -> str:
    text = typed
    if "```" in text or "~~~" in text:
        text = _FENCED.sub("\n", text)
    if "`" in text or "://" in text:
        text = _INLINE.sub(" ", text)
    if not text.isprintable():
        text, controls = _CONTROL.subn("", text)
        if controls > 8 and controls * 10 > len(text):
            return ""  # binary data
    lines = text.split("\n")
    prose = "\n".join(filter(None, (_prose_of(line, len(lines) > 1) for line in lines)))
    if len(prose) > HEAD_CHARS + TAIL_CHARS:
        return f"{prose[:HEAD_CHARS]}\n{prose[-TAIL_CHARS:]}"
    return prose


def _prose_of(line: str, among_others: bool) -> str:
    stripped = line.strip()
    if _PASTED_START.match(stripped, 0, 400):
        after = None if among_others else _AFTERTHOUGHT.search(stripped)
        return stripped[after.end() :] if after else ""
    if among_others:
        if line.startswith(("    ", "\t")) and not _LIST_ITEM.match(stripped):
            return ""
        if _CODE_END.search(stripped[-8:]) and not stripped.endswith("}}"):
            return ""
    return stripped
