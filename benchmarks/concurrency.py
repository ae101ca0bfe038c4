"""Many conversations at once through real Hermes, in processes that share one store.

Each has a marker with its own term, and calls one folded tool twice. A fault is a lost journal
row, or a note, receipt or manual that is missing from its conversation or is in another.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from hermes_attune.formats.calls import is_held
from hermes_attune.formats.messages import text_of
from hermes_attune.hermes.probe.stand_in import REPLY, Answer, Body
from hermes_attune.hermes.probe.wire import folded_tools
from hermes_attune.routing.fold.manuals import copies_in
from hermes_attune.store import journal
from tests.rig.hermes import Hermes, user_texts

TURNS = (
    "case {n}: set up {{{{the proxy thing for case {n}}}}}",
    "case {n}: go ahead",
    "case {n}: thank you",
)
TOOLS = (("todo", {}), ("session_search", {}))
IN_HERMES = """
from concurrent.futures import ThreadPoolExecutor
def converse(n):
    who = {{"platform": "telegram", "user_id": str(n)}}
    return [say(f"case-{{n}}", text.format(n=n), who, None) for text in {turns!r}]
with ThreadPoolExecutor(len({cases!r})) as pool:
    result = list(zip({cases!r}, pool.map(converse, {cases!r})))
"""


def answer(request: Body) -> Answer:
    if not request.get("tools"):
        return "Term" + re.findall(r"thing for case (\d+)", user_texts(request)[-1])[-1]
    texts = user_texts(request)
    results = sum(message["role"] == "tool" for message in request["messages"])
    if len(texts) == 2 and results < 2:
        return [TOOLS[_case_of(request) % len(TOOLS)]]
    return REPLY


def run(hermes: Hermes, conversations: int, processes: int, threads: int) -> list[str]:
    """The faults."""
    hermes.model.answer = answer
    hermes.set(routing={"mode": "narrow", "fallback": "fold"}, markers={"timeout_s": 24})

    def in_process(number: int) -> list[Any]:
        cases, replies = list(range(number, conversations, processes)), []
        for start in range(0, len(cases), threads):  # in rounds, as the rig limits a job's time
            code = IN_HERMES.format(turns=TURNS, cases=cases[start : start + threads])
            replies += hermes.execute(code, f"process {number}")
        return replies

    with ThreadPoolExecutor(processes) as pool:
        replies = dict(pair for pairs in pool.map(in_process, range(processes)) for pair in pairs)
    hermes.restart()
    entries = journal.since(hermes.profile().store, 0)
    faults = []
    for case in range(conversations):
        requests = [request for request in hermes.requests if _case_of(request) == case]
        rows = [entry for entry in entries if entry.session_id == f"case-{case}"]
        faults += [f"case {case}: {each}" for each in _faults(case, requests, replies[case], rows)]
    return faults if held_calls(hermes) else [*faults, "no call was held"]


def held_calls(hermes: Hermes) -> int:
    return sum(is_held(request["messages"][-1]["content"]) for request in hermes.requests)


def _faults(
    case: int, requests: list[Body], replies: list[str], rows: list[journal.Entry]
) -> Iterator[str]:
    def terms(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"Term(\d+)", text)]

    if [row.person for row in rows] != [f"telegram:{case}"] * len(TURNS):
        yield f"{len(rows)} journal rows"
    if not all(row.delivered for row in rows if row.note):
        yield "a note is not recorded as delivered"
    if (notes := [terms(text) for text in user_texts(requests[-1])]) != [[case], [], []]:
        yield f"notes with the terms {notes}"
    if (receipts := [terms(reply) for reply in replies]) != [[case], [], []]:
        yield f"receipts with the terms {receipts}"
    messages = requests[-1]["messages"]
    results = [text_of(each["content"]) for each in messages if each["role"] == "tool"]
    manuals = [copy.tool for result in results for copy in copies_in(result)]
    # A tool that many earlier conversations used is rightly sent whole.
    tool = TOOLS[case % len(TOOLS)][0]
    folded = tool in folded_tools(requests[0])
    if list(map(is_held, results)) != [folded, False] or manuals != [tool] * folded:
        yield f"held {list(map(is_held, results))}, with the manuals {manuals}"
    if any(request["tools"] != requests[0]["tools"] for request in requests):
        yield "the tool list changed"


def _case_of(request: Body) -> int:
    return int(user_texts(request)[0].removeprefix("case ").partition(":")[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=200)
    parser.add_argument("--processes", type=int, default=4)
    parser.add_argument("--threads", type=int, default=16, help="in each process")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        hermes = Hermes(Path(folder))
        try:
            faults = run(hermes, args.conversations, args.processes, args.threads)
        finally:
            hermes.close()
    turns, requests = args.conversations * len(TURNS), len(hermes.requests)
    counts = f"{turns} turns, {requests} requests, {held_calls(hermes)} held calls"
    print(*faults, f"{counts}, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
