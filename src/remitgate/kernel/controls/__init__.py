"""The control library, one a file, in the order of the chain: who asks, who is paid, for what, how."""

from remitgate.kernel.controls.amounts import Amounts
from remitgate.kernel.controls.approval_binding import ApprovalBinding
from remitgate.kernel.controls.approval_limits import ApprovalLimits
from remitgate.kernel.controls.authority import Authority
from remitgate.kernel.controls.callback import Callback
from remitgate.kernel.controls.contract_terms import ContractTerms
from remitgate.kernel.controls.credit_notes import CreditNotes
from remitgate.kernel.controls.doubts import Doubts
from remitgate.kernel.controls.duplicates import Duplicates
from remitgate.kernel.controls.kill_switch import KillSwitch
from remitgate.kernel.controls.ledger_entries import LedgerEntries
from remitgate.kernel.controls.mandates import Mandates
from remitgate.kernel.controls.obligation import Obligation
from remitgate.kernel.controls.pay_once import PayOnce
from remitgate.kernel.controls.payment_method import PaymentMethod
from remitgate.kernel.controls.provenance import Provenance
from remitgate.kernel.controls.reconciliation import Reconciliation
from remitgate.kernel.controls.refunds import Refunds
from remitgate.kernel.controls.separation_of_duties import SeparationOfDuties
from remitgate.kernel.controls.split_bills import SplitBills
from remitgate.kernel.controls.three_way_match import ThreeWayMatch
from remitgate.kernel.controls.verified_accounts import VerifiedAccounts
from remitgate.kernel.controls.verified_vendors import VerifiedVendors
from remitgate.kernel.controls.waivers import Waivers
from remitgate.kernel.guard import Control

_CONTROLS: tuple[type[Control], ...] = (
    Authority,
    Mandates,
    KillSwitch,
    Provenance,
    VerifiedVendors,
    VerifiedAccounts,
    Callback,
    Obligation,
    ThreeWayMatch,
    ContractTerms,
    Amounts,
    Duplicates,
    CreditNotes,
    Doubts,
    Waivers,
    ApprovalBinding,
    SeparationOfDuties,
    ApprovalLimits,
    SplitBills,
    PaymentMethod,
    PayOnce,
    Reconciliation,
    Refunds,
    LedgerEntries,
)
LIBRARY = {control.name: control for control in _CONTROLS}


def purpose_of(name: str) -> str:
    """In one sentence. People and models are shown it."""
    return (LIBRARY[name].__doc__ or "").partition("\n")[0]
