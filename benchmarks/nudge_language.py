"""Does a note in English turn a reply into English? Compares closing lines in six languages.

python -m benchmarks.nudge_language --base-url http://127.0.0.1:8080/v1 --model NAME
"""

import argparse
import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from benchmarks.endpoint import Endpoint, EndpointError
from benchmarks.nudge_effect import DATA, SYSTEM_PROMPT
from benchmarks.nudge_scoring import language_of as language_of_reply
from benchmarks.nudge_scoring import paired_interval
from hermes_attune.signals.nudges import NUDGES
from hermes_attune.text.language import language_of
from hermes_attune.text.note import wrap

MAX_TOKENS = 28


class Row(NamedTuple):
    split: str
    state: str
    text: str


def _note(row: Row, language: str = "") -> str:
    return wrap([NUDGES[row.state]], language)


def _naming_in_english(row: Row) -> str:
    name = language_of(row.text)
    unnamed = "the same language as the user"
    return _note(row).replace(unnamed, f"the user's language, {name}" if name else unnamed)


ARMS: dict[str, Callable[[Row], str]] = {
    "none": lambda row: "",
    "unnamed": _note,
    "named": _naming_in_english,
    "ours": lambda row: _note(row, language_of(row.text)),
}


def messages(split: str) -> list[Row]:
    """Model-written, eight in each language."""
    lines = (DATA / "nudge_languages.jsonl").read_text(encoding="utf-8").splitlines()
    return [row for row in (Row(**json.loads(line)) for line in lines) if row.split == split]


def is_english(reply: str) -> bool:
    letters = [letter for letter in reply if letter.isalpha()]
    mostly_latin = sum(map(str.isascii, letters)) > 0.8 * len(letters)
    return mostly_latin and language_of_reply(reply) == "en"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    Endpoint.add_arguments(parser)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    args = parser.parse_args()
    endpoint, rows = Endpoint.from_arguments(args), messages(args.split)

    def ask(row: Row, arm: str) -> bool:
        text = f"{row.text}\n\n{ARMS[arm](row)}".strip()
        sent = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": text}]
        return is_english(endpoint.chat(sent, max_tokens=MAX_TOKENS).text)

    first: list[bool] = []
    for arm in args.arms:
        try:
            with ThreadPoolExecutor(8) as pool:
                english = list(pool.map(ask, rows, [arm] * len(rows)))
        except EndpointError as error:
            print(error, file=sys.stderr)
            return 1
        first = first or english
        low, high = paired_interval([a - b for a, b in zip(english, first, strict=True)])
        change = f"{low * 100:+.0f} to {high * 100:+.0f} points from {args.arms[0]}"
        print(f"{arm:8} {sum(english)} of {len(rows)} replies in English ({change})", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
