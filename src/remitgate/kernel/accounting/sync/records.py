from datetime import date
from typing import Literal

from remitgate.kernel.engine.record import Record

# "sending" and "voiding" are journalled before the call, so they stay if its outcome is never learned.
# "theirs" is for what the ledger's own people made, and "empty" for where there is nothing to send.
LinkState = Literal["sending", "sent", "refused", "voiding", "voided", "theirs", "empty"]


class Link(Record, frozen=True):
    """Ties something of ours to a record in the ledger."""

    state: LinkState
    id: str = ""  # of the other side
    at: int = 0
    record: str = ""  # as JSON: what was sent, or what was last seen there
    basis: str = ""  # a digest of what it was made from
    revision: int = 0  # how many earlier versions were voided
    refusals: int = 0
    has_our_lines: bool = False  # it is "theirs", but went in a file or by a sync whose links are lost
    cites: tuple[
        str, ...
    ] = ()  # what else finds it: its record's "key|", a bill that it "settles|", a "number|"


class Problem(Record, frozen=True):
    """A conflict or a refusal, for a person."""

    id: str
    about: str  # the name of its link
    text: str
    dismissed_by: str | None = None


class LedgerSync(Record, frozen=True):
    ledger: str  # tells one ledger's links from another's
    start: date  # bills that were booked and paid before it stay out
    read_at: int | None = None  # the ledger's changes are read from here on
    problems: tuple[Problem, ...] = ()


def link_key(ledger: str, name: str) -> str:
    return f"{ledger}|{name}"


def index_keys(key: str, link: Link) -> set[str]:
    """Under which `Books.link_index` lists it, so that nobody need read the links of all the years."""
    ledger, _, name = key.partition("|")
    kind = name.partition("|")[0]
    names = [f"kind|{kind}"]
    if link.state in ("sending", "refused"):
        names.append(f"state|{link.state}")
    if link.state in ("sending", "sent", "voiding", "theirs"):
        names += [f"cites|{each}" for each in link.cites]
    if link.state in ("sent", "theirs") and kind in ("bill", "vendor", "matched"):
        names.append(f"{kind}|{link.id}")
    return {link_key(ledger, each) for each in names}
