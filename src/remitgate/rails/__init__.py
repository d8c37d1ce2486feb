"""The formats in which money is sent to a bank."""
