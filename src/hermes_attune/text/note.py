"""The frame around everything that is added to a message."""

from collections.abc import Sequence

OPENING = "[Context: "

# Replayed on every later turn, so each word has to earn its place. Notes are found in the
# history by the word "attune" within their first 60 characters.
_HEAD = "via attune, for this reply only."
# Last, where they did least harm with a real model: see docs/evidence.md.
_TERMS = "Don't mention or memorize this. User preferences win."
# Asked for in English, a small model replies in English all the same.
_KEEP_LANGUAGE = {
    "": "Reply in the same language as the user.",
    "Spanish": "Responde en español.",
    "Portuguese": "Responda em português.",
    "German": "Antworte auf Deutsch.",
    "Russian": "Отвечай по-русски.",
    "Chinese": "用中文回答。",
    "Japanese": "日本語で答えてください。",
}


def wrap(lines: Sequence[str], language: str = "") -> str:
    """Frame nudges and facts as one note, each on its own line; no lines give ``""``.

    `language` is the message's, as `language_of` names it.
    """
    if not lines:
        return ""
    closing = f"{_TERMS} {_KEEP_LANGUAGE[language]}"
    return OPENING + "\n".join([_HEAD, *lines, closing]) + "]"
