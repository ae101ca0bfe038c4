#!/usr/bin/env python3
"""Answer an agent's model requests from a shell.

relay FOLDER next              show what is waiting
relay FOLDER say TEXT          end the turn with this reply
relay FOLDER call TOOL JSON    call a tool
"""

import json
import sys
import time
from pathlib import Path

PATIENCE_S = 100


def post(path: Path, value: object) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(value), encoding="utf-8")
    draft.replace(path)


def appears(paths: list[Path], seconds: float) -> bool:
    until = time.monotonic() + seconds
    while not any(map(Path.exists, paths)) and time.monotonic() < until:
        time.sleep(0.2)
    return any(map(Path.exists, paths))


def main(arguments: list[str]) -> str:
    match arguments:
        case [folder, "next"]:
            answer = None
        case [folder, "say", answer]:
            pass
        case [folder, "call", tool, written]:
            try:
                answer = [[tool, dict(json.loads(written))]]
            except (ValueError, TypeError) as error:
                sys.exit(f"Nothing was sent: the arguments are not a JSON object ({error})")
        case _:
            sys.exit(__doc__)
    question, over = Path(folder, "question"), Path(folder, "over")
    if answer is not None:
        if not question.exists():
            sys.exit("Nothing was sent, as nothing is waiting. Run `next`.")
        question.unlink()
        post(Path(folder, "answer"), answer)
    if not appears([question, over], PATIENCE_S):
        return "Nothing yet. Run `next`."
    return json.loads((question if question.exists() else over).read_text("utf-8"))


if __name__ == "__main__":
    print(main(sys.argv[1:]))
