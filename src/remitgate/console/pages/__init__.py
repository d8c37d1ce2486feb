"""One file for each part of the console."""

from remitgate.console.pages import (
    agents,
    audit,
    bill,
    bills,
    changes,
    imports,
    payments,
    people,
    scenarios,
    today,
    vendors,
    war_room,
)

__all__ = [
    "agents",
    "audit",
    "bill",
    "bills",
    "changes",
    "imports",
    "payments",
    "people",
    "scenarios",
    "today",
    "vendors",
    "war_room",
]
