"""What each command does, once the controls have let its sender through."""

from remitgate.kernel.handlers import approvals, bills, company, imports, obligations, payments, vendors

__all__ = ["approvals", "bills", "company", "imports", "obligations", "payments", "vendors"]
