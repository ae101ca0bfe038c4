"""Loaded into each Hermes process under test: refuses and logs any address but loopback."""

import os
import sys
from pathlib import Path

LOOPBACK = ("127.0.0.1", b"127.0.0.1", "localhost", b"localhost", "::1", None, "")


def refuse_outside_addresses(event, args):
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in LOOPBACK:
        with Path(os.environ["RIG_REFUSED"]).open("a", encoding="utf-8") as log:
            log.write(f"{host}\n")
        raise OSError(f"{host} is not on loopback")


if "RIG_REFUSED" in os.environ:
    sys.addaudithook(refuse_outside_addresses)
