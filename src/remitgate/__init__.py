"""Remitgate: a self-hosted accounts-payable gateway."""

from remitgate.kernel.errors import InputError, RemitgateError

__all__ = ["InputError", "RemitgateError", "__version__"]

__version__ = "0.1.0"
