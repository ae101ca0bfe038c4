"""Scoring the router's toolsets and its ranking of unseen tools."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean

from hermes_attune.core.tool import Tool
from hermes_attune.formats.transcript import Transcript
from hermes_attune.routing.predict.catalog import Catalog
from hermes_attune.routing.predict.classifier import shipped
from hermes_attune.routing.predict.explanation import read_catalog
from hermes_attune.routing.predict.prediction import predict
from training.routing.corpus import Request, json_lines

WRITTEN = Path(__file__).parent / "data"
QUERIES_PER_SET = 1_000
Ranker = Callable[[str], Sequence[str]]


def toolset_scores(rows: Sequence[Request]) -> dict[str, list[bool]]:
    """Each measure's outcome on every row that it applies to."""
    outcomes = defaultdict(list)
    for row in rows:
        prediction = predict(row.text, Transcript(row.history))
        first = prediction.toolsets[:1]
        if row.toolsets:
            found = set(row.toolsets) <= set(prediction.toolsets)
            kind = "English" if row.language == "en" else "other languages"
            outcomes["needed toolsets in the top 3"].append(found)
            outcomes[
                f"needed toolsets in the top 3, {'follow-ups' if row.assistant else kind}"
            ].append(found)
        else:
            outcomes["needs no tool, gets a prediction"].append(bool(first))
        right = first[0] in row.toolsets if first else not row.toolsets
        floor = max(each for each in (0, 0.5, 0.72, 0.9) if prediction.confidence >= each)
        outcomes[f"right first answer, confidence from {floor:.2f}"].append(right)
    return dict(outcomes)


def pooled_catalog(data: Path, built_in: Sequence[Tool]) -> list[Tool]:
    """Every tool that we have, so that each set's requests face the others' as distractors."""
    files = [data / "routing" / f"catalog_{name}_tools.jsonl" for name in ("toole", "claweval")]
    files.append(WRITTEN / "catalog-dev-tools.jsonl")
    return [*(tool for path in files for tool in read_catalog(path)), *built_in]


def catalog_queries(data: Path, split: str) -> Iterator[tuple[str, list[dict]]]:
    """A request is held out if it needs any held-out server. Each ToolE tool is its own server."""
    for name in ("toole", "claweval"):
        rows = json_lines(data / "routing" / f"catalog_{name}_queries.jsonl")
        rows = [row for row in rows if _is_held_out(row) == (split == "test")]
        if name == "claweval":
            yield "Claw-Eval", rows
            continue
        for task in sorted({row["task"] for row in rows}):
            chosen = [row for row in rows if row["task"] == task]
            chosen.sort(key=lambda row: zlib.crc32(row["text"].encode()))
            yield f"ToolE, {task}", chosen[:QUERIES_PER_SET]
    if split == "dev":
        yield "model-written", json_lines(WRITTEN / "catalog-dev-queries.jsonl")


def _is_held_out(row: dict) -> bool:
    return any(zlib.crc32(name.encode()) % 3 == 0 for name in row.get("servers") or row["tools"])


def recall_at_ten(rank: Ranker, rows: Sequence[dict]) -> float:
    return mean(
        len(set(row["tools"]) & set(rank(row["text"])[:10])) / len(set(row["tools"]))
        for row in rows
    )


def our_ranker(tools: Sequence[Tool]) -> Ranker:
    catalog = Catalog(tools)
    return lambda text: [name for name, _ in catalog.rank(shipped().read(text, ()))]


def hermes_ranker(tools: Sequence[Tool]) -> Ranker:
    """The BM25 behind Hermes' `tool_search`."""
    from tools import tool_search

    entries = tool_search.build_catalog(
        [
            {
                "function": {
                    "name": t.name,
                    "description": t.description,
                    "parameters": t.input_schema,
                }
            }
            for t in tools
        ]
    )
    return lambda text: [each.name for each in tool_search.search_catalog(entries, text, 10)]
