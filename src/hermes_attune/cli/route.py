"""`route`: the toolsets that a message needs, as JSON."""

import argparse
import json

from ..routing.plan import likely_toolsets
from ..routing.prediction import predict
from ..text.safe import from_argument
from ..text.wrappers import unwrap
from ..workspace import Workspace
from .errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", type=from_argument, metavar="TEXT", help="the message")


def run(args: argparse.Namespace, workspace: Workspace) -> int:
    text = " ".join(args.text)
    if not text.strip():
        raise CommandError("the message is empty")
    prediction = predict(unwrap(text) or "", (), home=workspace.host.home)
    answer = {
        "category": next(iter(prediction.toolsets), None),
        "confidence": round(prediction.confidence, 3),
        "enabled_toolsets": likely_toolsets(prediction),
        "mode": workspace.settings().routing.mode,
        "top_k": [
            {"category": toolset, "confidence": round(score, 3)}
            for toolset, score in prediction.scores.items()
        ],
    }
    print(json.dumps(answer, indent=2))
    return 0
