"""Untrusted files are parsed in worker processes that hold no keys, no journal and no network."""

from remitgate.intake.limits import MAX_FILE_BYTES, Allowance
from remitgate.intake.quarantine.pool import Quarantine
from remitgate.intake.report import Setting

__all__ = ["MAX_FILE_BYTES", "Allowance", "Quarantine", "Setting"]
