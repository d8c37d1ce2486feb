"""Imported by the process from which the tests' servers are forked: what each would otherwise do anew."""

import gc

gc.disable()

import remitgate.api.server  # noqa: E402
import remitgate.cli.serving  # noqa: E402, F401
import tests.support.forked  # noqa: E402, F401
from remitgate.console.web.rendering import _environment  # noqa: E402
from tests.support.shortcuts import take_shortcuts  # noqa: E402

take_shortcuts()
for name in _environment().list_templates():
    _environment().get_template(name)
gc.freeze()
gc.enable()
