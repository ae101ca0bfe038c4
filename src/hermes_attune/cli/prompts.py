"""Asking questions on a terminal, or reading their answers from a pipe."""

import getpass
import sys

from .errors import CommandError


class InputEnded(CommandError):
    pass


def ask(question: str, *, hidden: bool = False) -> str:
    try:
        if hidden and sys.stdin.isatty():
            return getpass.getpass(f"{question} (not shown): ").strip()
        answer = input(f"{question}: ")
    except EOFError:
        print()
        raise InputEnded(
            "the input ended; what was answered is saved. In a script, use `hermes attune set`"
        ) from None
    if not sys.stdin.isatty():
        print()
    return answer.lstrip("\ufeff").strip()


def confirm(question: str, *, default: bool) -> bool:
    while True:
        answer = ask(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
        if answer in ("", "y", "yes", "n", "no"):
            return answer.startswith("y") if answer else default
        print("Answer y or n.")
