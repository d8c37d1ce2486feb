from remitgate.kernel.errors import RemitgateError


class JournalError(RemitgateError):
    """The journal cannot be read or written."""


class DamageError(JournalError):
    """The journal is not what was written."""

    def __init__(self, seq: int | None, cause: str) -> None:
        where = "The journal" if seq is None else f"Journal entry {seq}"
        super().__init__(f"{where} {cause}. Keep this copy as evidence, and restore the home from a backup.")
        self.seq = seq
