"""`route`: the toolsets that a message needs, as JSON."""

import argparse
import json

from ..formats.wrappers import unwrap
from ..routing.fold.plan import likely_toolsets
from ..routing.predict.prediction import predict
from ..services.profile import Profile
from ..text.safe import from_argument
from .errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", type=from_argument, metavar="TEXT", help="the message")


def run(args: argparse.Namespace, profile: Profile) -> int:
    text = " ".join(args.text)
    if not text.strip():
        raise CommandError("the message is empty")
    prediction = predict(unwrap(text) or "", (), home=profile.host.home)
    answer = {
        "category": next(iter(prediction.toolsets), None),
        "confidence": round(prediction.confidence, 3),
        "enabled_toolsets": likely_toolsets(prediction),
        "mode": profile.settings().routing.mode,
        "top_k": [
            {"category": toolset, "confidence": round(score, 3)}
            for toolset, score in prediction.scores.items()
        ],
    }
    print(json.dumps(answer, indent=2))
    return 0
