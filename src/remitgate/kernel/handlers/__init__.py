"""What each command does, once the controls have let its sender through."""

from remitgate.kernel.handlers import (
    agents,
    approvals,
    bills,
    coding,
    company,
    deposits,
    imports,
    obligations,
    payments,
    proposals,
    requests,
    tools,
    vendors,
)

__all__ = [
    "agents",
    "approvals",
    "bills",
    "coding",
    "company",
    "deposits",
    "imports",
    "obligations",
    "payments",
    "proposals",
    "requests",
    "tools",
    "vendors",
]
