"""`uninstall`: remove what `hermes plugins remove` would leave behind."""

import argparse
import shutil

from ..actions.forget import HISTORY_REMAINS
from ..hermes import cron
from ..services.profile import Profile, data_dir
from ..settings.editing import remove_settings
from .errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")


def run(args: argparse.Namespace, profile: Profile) -> int:
    folder, config = data_dir(profile.home), profile.home / "config.yaml"
    print(f"This removes {folder}, attune's settings in {config} and its cron job.")
    if not args.yes and not _confirmed():
        print("Nothing was removed.")
        return 1
    try:
        cron.unregister(profile.home)
    except cron.CronUnavailable as error:
        raise CommandError(f"nothing was removed: {error}") from None
    remove_settings(config)
    profile.store.close()
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)
    print(
        "Removed, and the plugin is disabled; restart any Hermes that is running. To delete the "
        "code too: `hermes plugins remove attune`, or `pip uninstall hermes-attune`.\n"
        f"Secrets that you put in .env stay. {HISTORY_REMAINS}"
    )
    return 0


def _confirmed() -> bool:
    try:
        return input("Go on? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print("\nNo answer; --yes skips the question.")
        return False
