"""Retrain the shipped weights: python -m training.train --data FOLDER [--only PART]"""

import argparse
from importlib import import_module
from pathlib import Path

from hermes_attune.text.files import UnreadableFile

PARTS = {
    "signals": "signals",
    "pushback": "signals.pushback",
    "routing": "routing",
    "everyday": "everyday",
}
FOLDERS = ("signals", "conversations", "routing")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.train", description=__doc__)
    parser.add_argument(
        "--data",
        type=Path,
        required=True,
        help="the folder that holds signals/, conversations/ and routing/",
    )
    parser.add_argument("--only", choices=PARTS, help="retrain one model")
    args = parser.parse_args()
    if missing := [part for part in FOLDERS if not (args.data / part).is_dir()]:
        parser.error(f"{args.data} has no {missing[0]} folder")
    try:
        for part in [args.only] if args.only else PARTS:
            import_module(f"training.{PARTS[part]}.fit").run(args.data)
    except UnreadableFile as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
