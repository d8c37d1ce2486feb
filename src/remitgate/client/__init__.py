"""The Python client of a running gateway. What this package exports is public."""

from remitgate.client.client import Client, GatewayError
from remitgate.client.replies import (
    Bill,
    Budget,
    Decision,
    Finding,
    Identity,
    Intake,
    Letter,
    Mandate,
    Status,
    Tool,
    ToolReply,
    Vendor,
)

__all__ = [
    "Bill",
    "Budget",
    "Client",
    "Decision",
    "Finding",
    "GatewayError",
    "Identity",
    "Intake",
    "Letter",
    "Mandate",
    "Status",
    "Tool",
    "ToolReply",
    "Vendor",
]
