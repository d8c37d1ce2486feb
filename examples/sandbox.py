"""A throwaway company and its server, so that an example needs no set-up."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_REMITGATE = (sys.executable, "-m", "remitgate")


def as_controller(*words: str) -> Any:
    """What a person would type. An agent never has this: it has only its key."""
    return json.loads(
        subprocess.run([*_REMITGATE, *words, "--json"], check=True, stdout=subprocess.PIPE).stdout
    )


@contextmanager
def sandbox(*quickstart_flags: str) -> Iterator[tuple[str, str]]:
    """Gives the server's URL and the agent's key."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(REMITGATE_HOME=f"{folder}/home", REMITGATE_STATE=f"{folder}/state")
        os.environ.pop("REMITGATE_DATABASE", None)
        key = as_controller("quickstart", *quickstart_flags)["key"]
        command = [*_REMITGATE, "serve", "--port=0", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            assert server.stdout is not None
            try:
                yield json.loads(b"".join(iter(server.stdout.readline, b"}\n")) + b"}")["url"], key
            finally:
                server.terminate()
