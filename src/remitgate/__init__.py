"""Remitgate: a self-hosted accounts-payable gateway."""

from remitgate.kernel.errors import InputError, RemitgateError
from remitgate.operator.interface import FinanceOperator, Split, Workbench

__all__ = ["FinanceOperator", "InputError", "RemitgateError", "Split", "Workbench", "__version__"]

__version__ = "0.2.0"
