"""Removing what Hermes puts around a person's message.

The wording matched here is Hermes' own, from its gateway, CLI and skill commands.
"""

import re

from ..text.ends import ends_of
from ..text.safe import encodable
from .notes import without_notes

_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_INSTRUCTION = "instruction alongside the skill invocation: "
_BUNDLE_INSTRUCTION = "\nUser instruction: "
_AUTO_SKILL = re.compile(r'\[IMPORTANT: The "[^"\n]{1,200}" skill is auto-loaded')
_HOST_TURN = re.compile(
    r"\[(?:IMPORTANT:|SYSTEM:|System:|ASYNC DELEGATION|Continuing toward"
    r"|Session was just handed off|Background process |CONTEXT COMPACTION|Your active task list)"
)
_HOST_NOTE = re.compile(r"\[(?:System note:|Note: model was just|USER INITIATED SKILLS RELOAD)")
_ATTACHMENT = re.compile(
    r"\[(?:The user (?:sent|attached|shared|attempted)|User (?:sent|attached)"
    r"|If you need a closer look|You can examine it|Image attached|Triggering message id"
    r"|Voice (?:input|channel)|voice message could not|Observed Telegram attachment)"
)
_REPLY = re.compile(r'\[Replying to(?: your previous message)?: "')
_BLOCK_END = re.compile(r"\](?:\n\n|\n(?=\[)|\s*\Z)")
_BACKFILL_END = re.compile(r"^\[(?:New message|Current addressed message[^\]\n]*)\]\n", re.M)
_TIMESTAMP = re.compile(r"\[(?:\w{3} )?\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\] ")
_SENDER = re.compile(r"\[[^\[\]\n]{1,120}\][ \n]")
_OBSERVED_SENDER = re.compile(r"\[[^\[\]\n|]{1,120}\|[\w@.+-]{1,64}\][ \n]")
_INLINED_FILE = re.compile(r"\[Content of [^\]\n]{1,255}\]:\n")
_APPENDED = re.compile(
    r"\n\n(?:--- (?:Attached Context|Context Warnings) ---|\[Image attached|\[Runtime note:"
    r"|\[Loaded as part of the |\[System note: )"
)
_NO_TEXT = "(The user sent a message with no text content)"
_VOICE_NOTE = re.compile(r'"([^\n]+)"(?=\n\n|\Z)')
_MAX_WRAPPERS = 40


def unwrap(message: str, *, shared: bool = False) -> str | None:
    """What the person typed or said, or None if no person wrote this turn."""
    text = encodable(ends_of(message)).replace("\r\n", "\n").lstrip("\ufeff").strip()
    if "[" in text:
        stripped = _strip_front(text, shared)
        if stripped is None:
            return None
        text = without_notes(stripped)
    if appended := _APPENDED.search(text):
        text = text[: appended.start()]
    return "" if text == _NO_TEXT else _unquote_voice_notes(text.strip())


def _strip_front(text: str, shared: bool) -> str | None:
    for backfill in reversed(list(_BACKFILL_END.finditer(text))):
        text = text[backfill.end() :]
        break
    for _ in range(_MAX_WRAPPERS):
        text = text.lstrip()
        if text.startswith(_SKILL):
            return _skill_instruction(text)
        if _AUTO_SKILL.match(text) or _INLINED_FILE.match(text):
            # Hermes marks no end to these; what the person typed is the last paragraph, if any.
            return _after_unmarked_body(text)
        if _HOST_TURN.match(text):
            return None
        if _HOST_NOTE.match(text):
            text = _after_block(text)
            if not text.strip():
                return None
        elif _REPLY.match(text):
            text = _after_reply_quote(text)
        elif _ATTACHMENT.match(text):
            text = _after_block(text)
        elif prefix := _prefix(text, shared):
            text = text[prefix.end() :]
        else:
            break
    return _last_speaker(text) if shared else text


def _prefix(text: str, shared: bool) -> re.Match[str] | None:
    sender = _SENDER if shared else _OBSERVED_SENDER
    return _TIMESTAMP.match(text) or sender.match(text)


def _after_block(text: str) -> str:
    if end := _BLOCK_END.search(text):
        first_line = text.partition("\n")[0]
        # A one-line note that the message follows on the same line.
        if "] " in first_line and not first_line.endswith("]") and first_line.count("[") == 1:
            return text.partition("] ")[2]
        return text[end.end() :]
    return text.partition("]")[2]


def _after_reply_quote(text: str) -> str:
    # The quote is cut to 500 characters and may itself hold a quote, so take its last end.
    end = text.rfind('"]\n\n', 0, 560)
    if end < 0:
        end = text.find('"]')
    return text[end + 2 :] if end >= 0 else ""


def _after_unmarked_body(text: str) -> str:
    # A file's own last paragraph cannot be told from a caption, so only skills are trusted.
    return text.rpartition("\n\n")[2] if _AUTO_SKILL.match(text) else ""


def _skill_instruction(text: str) -> str:
    if " skill bundle," in text.partition("\n")[0]:
        return text.partition(_BUNDLE_INSTRUCTION)[2]
    _, found, instruction = text.rpartition(_SKILL_INSTRUCTION)
    return instruction if found else ""


def _last_speaker(text: str) -> str:
    """A queued turn in a shared thread can hold several people's lines, each with its prefix."""
    lines = text.split("\n")
    for index in range(len(lines) - 1, 0, -1):
        if prefix := _OBSERVED_SENDER.match(lines[index] + "\n"):
            return "\n".join([lines[index][prefix.end() :], *lines[index + 1 :]])
    return text


def _unquote_voice_notes(text: str) -> str:
    """A transcript arrives as a paragraph of one quoted line, ahead of any typed text."""
    spoken = []
    while (note := _VOICE_NOTE.match(text)) and '"' not in note[1]:
        spoken.append(note[1])
        text = text[note.end() :].lstrip()
    return "\n\n".join([*spoken, text]).strip()
