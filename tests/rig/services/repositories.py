"""Real git repositories, with chosen times."""

import os
import subprocess
from contextlib import contextmanager


def git(folder, *arguments, at=None, check=True):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    if at:
        environment |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{at:.0f} +0000")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", str(folder), *identity, *arguments]
    return subprocess.run(command, env=environment, check=check, capture_output=True).stdout


def repository(folder, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def edit(path, at=None, text=None):
    path.write_text(text or f"{at}\n", encoding="utf-8")
    if at:
        os.utime(path, (at, at))


def commit(folder, title, at=None):
    edit(folder / "notes.txt", at, title)
    git(folder, "add", ".")
    git(folder, "commit", "-q", "-m", title, at=at)


@contextmanager
def working_in(hermes, folder):
    before = hermes.execute("result = os.environ.get('TERMINAL_CWD', '')")
    hermes.execute(f"os.environ['TERMINAL_CWD'] = {str(folder)!r}")
    try:
        yield
    finally:
        hermes.execute(f"os.environ['TERMINAL_CWD'] = {before!r}")
