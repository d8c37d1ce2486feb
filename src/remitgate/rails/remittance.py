"""What the payee is told: one structured reference or one line of text, never both."""

import re
from typing import Literal, NamedTuple

from stdnum import iso11649
from stdnum.ch import esr

from remitgate.rails.routing import is_qr_iban
from remitgate.rails.text import bank_text
from remitgate.rails.transfers import Transfer

MAX_TEXT = 140
_MAX_NUMBER = 50


class StructuredReference(NamedTuple):
    scheme: Literal["SCOR", "QRR"]
    text: str


def structured_reference(transfer: Transfer) -> StructuredReference | None:
    """A reference names one invoice, so a transfer that pays several is described in text."""
    if transfer.reference is None or len(transfer.invoice_numbers) > 1:
        return None
    compact = "".join(transfer.reference.split()).upper()
    if is_qr_iban(transfer.payee.account):
        if re.fullmatch(r"[0-9]{27}", compact) and esr.is_valid(compact):
            return StructuredReference("QRR", compact)
    elif re.fullmatch(r"RF[0-9]{2}[A-Z0-9]{1,21}", compact) and iso11649.is_valid(compact):
        return StructuredReference("SCOR", compact)
    return None


def remittance_text(transfer: Transfer) -> str:
    """Numbers that do not fit are counted, never cut: half a number could name another invoice."""
    quoted = _readable((transfer.reference or "", *transfer.invoice_numbers))
    if transfer.reference is not None:
        quoted = list(dict.fromkeys(quoted))
    quoted += [f"less credit {number}" for number in _readable(transfer.credit_numbers)]
    if len(text := ", ".join(quoted)) <= MAX_TEXT:
        return text or transfer.id
    room = MAX_TEXT - len(f" and {len(quoted)} more")
    shown = 1
    while len(", ".join(quoted[: shown + 1])) <= room:
        shown += 1
    return f"{', '.join(quoted[:shown])} and {len(quoted) - shown} more"


def _readable(numbers: tuple[str, ...]) -> list[str]:
    return [text for number in numbers if (text := bank_text(number, _MAX_NUMBER))]
