"""A command in a process of its own, forked from one that has spent the seconds on imports already."""

import os
import sys
from contextlib import chdir
from multiprocessing import forkserver, get_context
from pathlib import Path

from remitgate.cli.main import main

_forks = get_context("forkserver")
_forks.set_forkserver_preload(["tests.support.preload"])


def start(words, environment, log):
    """Gives the process and its standard output. Its errors go to the log."""
    with chdir(Path(__file__).parents[2]):  # where it finds `tests`
        forkserver.ensure_running()
    log.touch()
    ours, theirs = _forks.Pipe(duplex=False)
    with ours, theirs:
        process = _forks.Process(target=_run, args=(words, {**os.environ, **environment}, theirs, log))
        process.start()
        return process, os.fdopen(os.dup(ours.fileno()))


def _run(words, environment, output, log):
    os.environ.clear()
    os.environ.update(environment)
    with output, log.open("a") as errors:
        os.dup2(output.fileno(), sys.stdout.fileno())
        os.dup2(errors.fileno(), sys.stderr.fileno())
    main(words)
