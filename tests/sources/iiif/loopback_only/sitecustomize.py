"""Stops any look-up or connection beyond loopback, in the tests and in every process that they start."""

import os
import sys
from pathlib import Path


def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo") and (log := os.environ.get("OAKGALL_TEST_STRAYS")):
        place = arguments[1] if event == "socket.connect" else arguments
        if isinstance(place, tuple) and place[0] not in ("127.0.0.1", "::1", "localhost"):
            with Path(log).open("a", encoding="utf-8") as file:
                file.write(f"{place[0]}\n")
            raise RuntimeError(f"{place[0]} is beyond loopback")


sys.addaudithook(watch)
