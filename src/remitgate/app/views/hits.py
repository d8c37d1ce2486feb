"""The words for records and their statuses, as a search finds them and the bills' lists show them."""

from typing import Literal

NOUNS = {
    "vendor": "vendor",
    "bill": "bill",
    "payment": "payment",
    "order": "order",
    "contract": "contract",
    "line": "statement line",
    "file": "bank file",
    "deposit": "deposit",
    "case": "recovery case",
    "person": "person",
    "agent": "agent",
}
_STATUSES = {
    ("bill", "ready"): "awaits approval",
    ("bill", "review"): "in review",
    ("payment", "requested"): "waiting",
    ("payment", "reserved"): "not released",
    ("payment", "dispatched"): "awaits the bank",
    ("payment", "unknown"): "in doubt",
    ("payment", "settled"): "paid",
    ("payment", "returned"): "not paid",
    ("vendor", "pending"): "to be verified",
    ("line", "open"): "unexplained",
    ("person", "inactive"): "has left",
}
_TONES: dict[Literal["good", "warn", "bad"], set[str]] = {
    "good": {"paid", "settled", "verified", "approved", "explained", "active"},
    "warn": {"held", "review", "pending", "unknown", "not_written"},
    "bad": {"rejected", "returned", "blocked", "halted", "bounced"},
}


def heading_of(kind: str) -> str:
    return "People" if kind == "person" else f"{NOUNS[kind].capitalize()}s"


def status_in_words(kind: str, status: str) -> str:
    return _STATUSES.get((kind, status)) or status.replace("_", " ")


def tone_of(status: str) -> Literal["good", "warn", "bad", ""]:
    return next((tone for tone, statuses in _TONES.items() if status in statuses), "")
