"""Remitgate: an accounts-payable gateway that no email, invoice or agent can misdirect."""
