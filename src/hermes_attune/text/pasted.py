"""Telling pasted lines from typed ones, by their shape and their neighbours."""

import re
from collections.abc import Iterator

_LOOKED_AT = 300
# Output goes on below these, in any shape.
_OUTPUT = re.compile(
    r"""
      (?P<prompt> (?:\$|❯|➜|>>>|PS\ [A-Z]:\S*>)[ ] | [A-Z]:\\[^>]*>\S
                | (?:\(\S+\)\ )?\[?[\w.-]+@[\w.-]+[: ]\S*\ ?[$\#%][ ] )
    | [\[(]?\d{2,4}[-/]\d\d[-/]\d{2,4}[ T]\d\d?:\d\d | \[?\d\d:\d\d:\d\d
    | [A-Z][a-z]{2}\ +\d{1,2}\ \d\d:\d\d:\d\d | \[\ *\d+\.\d+\] | [IWEF]\d{4}\ \d\d:
    | \[(?i:trace|debug|info|warn|warning|error|fatal|crit|critical|notice)\]
    | (?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL|FAIL|FAILED|PASS|PASSED)
      (?::|\ +[\w./]+[.:/]\w|\ +[\[|-]|\ \ |\t)
    | (?:error|warning|fatal|panic|hint|remote|bash|zsh|sh)(?:\[\w+\]|\ [A-Z]+\d+)?:[ ]
    | npm\ (?:ERR!|WARN|error|warn) | make(?:\[\d\])?:\ \* | (?:time|level|ts)=\S
    | (?:Uncaught\ )?[\w.]*(?:Error|Exception|\BWarning)(?:\ \[\w+\])?:[ ]
    | Caused\ by: | Traceback\ \(most | Exception\ in\ thread | thread\ '.*'\ panicked
    | goroutine\ \d | Kernel\ panic\ - | E\ {3} | (?:===|---)\ [A-Z]{3,}\b
    | File\ "[^"]+",\ line\ \d | at\ [\w.$<>]+\ ?\(\S*[:.]\S*\) | at\ [^\s\d]\S*:\d+
    | [\w./\\-]+\.[a-zA-Z]\w{0,4}[:(]\d+(?:[:,]\d+)?\)?:
    | diff\ --git | @@\ -\d | (?:\+\+\+|---)\ [ab]/
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"""
      >(?![.:_<]) | [│┃├└┌╭╰⎿] | \|.*\|$                                     # a quotation, a table
    | (?:async\ )?(?:def|class)\ \w+(?:\(.*\))?(?:\ ->.*)?:$ | import\ [\w.]+(?:\ as\ \w+)?;?$
    | from\ [\w.]+\ import[ ] | import\ .*\ from\ ['"] | (?:const|let|var)\ (?:mut\ )?\w+\ ?[=:]
    | (?:function|func|fn)\ \w+\( | (?:raise|throw\ new)\ \w+\( | [\w.]+\(.*\);?$
    | \#(?:include|define|!/) | //[ /] | /\* | <[/?!]?[a-zA-Z-][\w-]*(?:\ [^>]*)?>
    | "[\w.-]+":[ ] | [\[{]+\ ?"[\w.-]+": | [\w.\[\]]+\ (?:[+-]?=|:=)\ \S | [A-Z][A-Z\d_]+=\S*$
    | (?:SELECT\ .*\ FROM|INSERT\ INTO|CREATE\ TABLE|UPDATE\ \w+\ SET)[ ]
    """,
    re.VERBOSE,
)
_CODE_END = re.compile(r"(?:(?<!\{)\{|\);|[\w\"'\]];|^[})\]]+[;,]?)$")
# These are prose or Markdown on their own, and code next to code.
_CODE_BY_COMPANY = re.compile(
    r"(?:#|--|\*|%) |[+-]\S|[a-z_][\w.-]*:(?: \S+)?$"
    r"|(?:if|for|while|else|elif|try|except|finally|with|case)\b.*:$|return\b"
)
# A pasted line nearly always has one of these, and a typed one seldom does.
_MACHINE_MARK = re.compile(r"[:=(\[<>|$#/@❯➜│]")
_LIST_ITEM = re.compile(r"[-*•] |\d+[.)] ")
_PERSON = (
    r"(?i:i|i'?m|i'?ve|my|we|you|u|why|what|whats|how|any|can you|could you|please|pls|help|still"
    r"|same|again|this is|that'?s|it'?s|it still|ugh+|argh+|wtf|ffs|seriously|come on|thanks|hmm+"
    r"|fix (?:it|this)|are you|so|and|but|por qu[eé]|otra vez|de novo|warum|schon|почему|опять)\b"
    r"(?! (?:must|may|need to|have an error|are not|do not have|don't have|can|should)\b)"
)
_PERSON_AGAIN = re.compile(rf"{_PERSON}|[^\x00-\u03ff\u2000-\u2bff]")
# Someone who pastes an error on one line tends to go on after it.
_AFTERTHOUGHT = re.compile(rf"(?:\.\.\.|…| -- | — | <-+ ?)\s*(?=\w)|(?:[.,!?)]| -) +(?={_PERSON})")


def typed_lines(lines: list[str]) -> Iterator[str]:
    """The stripped lines that are a person's prose."""
    stripped = [line.strip() for line in lines]
    code = [_is_code(line, bare) for line, bare in zip(lines, stripped, strict=True)]
    in_output, prompt_at = False, -1
    for at, line in enumerate(stripped):
        if found := _OUTPUT.match(line, 0, _LOOKED_AT):
            in_output, prompt_at = True, at if found["prompt"] else prompt_at
        elif not line:
            in_output = False
        elif code[at] or (any(code[max(0, at - 1) : at + 2]) and _CODE_BY_COMPANY.match(line)):
            continue
        elif not in_output or _ends_output(line, under_prompt=prompt_at == at - 1):
            in_output = False
            yield line


def _ends_output(line: str, *, under_prompt: bool) -> bool:
    """Right under a command, a sentence with a capital is more likely its answer."""
    return bool(_PERSON_AGAIN.match(line)) and not (under_prompt and line[0].isupper())


def typed_part(line: str) -> str:
    """What a person typed of a message that is one line."""
    if not _MACHINE_MARK.search(line) and not line.startswith(("npm ", "Kernel panic")):
        return line
    if not (_OUTPUT.match(line, 0, _LOOKED_AT) or _CODE.match(line, 0, _LOOKED_AT)):
        return line
    after = None if line.startswith(">") else _AFTERTHOUGHT.search(line)
    return line[after.end() :] if after else ""


def _is_code(line: str, stripped: str) -> bool:
    if line.startswith(("    ", "\t")) and stripped and not _LIST_ITEM.match(stripped):
        return True
    return bool(_CODE.match(stripped, 0, _LOOKED_AT) or _CODE_END.search(stripped[-8:]))
