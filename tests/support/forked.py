"""A command in a process of its own, forked from one that has spent the seconds on imports already."""

import os
import sys
from contextlib import chdir
from multiprocessing import forkserver, get_context
from pathlib import Path

from remitgate.cli.main import main
from remitgate.console.web import jobs

_forks = get_context("forkserver")
_forks.set_forkserver_preload(["tests.support.preload"])
_fork_server = vars(forkserver._forkserver)


def start(words, environment, log):
    """Gives the process and its standard output. Its errors go to the log."""
    with chdir(Path(__file__).parents[2]):  # where it finds `tests`
        forkserver.ensure_running()
    way_in = {name: value for name, value in _fork_server.items() if name.endswith(("address", "key"))}
    log.touch()
    ours, theirs = _forks.Pipe(duplex=False)
    with ours, theirs:
        arguments = (words, {**os.environ, **environment}, theirs, log, way_in)
        process = _forks.Process(target=_run, args=arguments)
        process.start()
        return process, os.fdopen(os.dup(ours.fileno()))


def _run(words, environment, output, log, way_in):
    # Its jobs come from the same fork server. One in `console/books/test_look_back.py` starts Python anew.
    _fork_server.update(way_in, ensure_running=lambda: None)
    jobs.get_context = lambda _: _forks
    os.environ.clear()
    os.environ.update(environment)
    with output, log.open("a") as errors:
        os.dup2(output.fileno(), sys.stdout.fileno())
        os.dup2(errors.fileno(), sys.stderr.fileno())
    main(words)
