from collections.abc import Iterator

from remitgate.kernel.case import Case
from remitgate.kernel.findings import Finding, Reason
from remitgate.kernel.guard import Control

VENDOR_UNVERIFIED = Reason(
    "vendor_unverified",
    "hold",
    "The vendor is new and has not been verified.",
    "Find its phone number from a source of your own, call it, and record the call.",
)
VENDOR_BLOCKED = Reason(
    "vendor_blocked", "hold", "The vendor is blocked.", "Unblock the vendor, or reject the bill."
)


class VerifiedVendors(Control, frozen=True):
    """Bills are accepted only from vendors that are verified and not blocked."""

    name = "verified_vendors"

    def on_bill(self, case: Case) -> Iterator[Finding]:
        if (vendor := case.vendor) is None:
            return
        if not vendor.verified:
            yield VENDOR_UNVERIFIED(vendor.id)
        if vendor.details.blocked:
            yield VENDOR_BLOCKED(vendor.id)
