"""What one file may cost. Each limit lies well above what vendors send."""

from msgspec import Struct

MEGABYTE = 2**20

MAX_FILE_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 400 * MEGABYTE  # from all the archives in one file
MAX_MEMBERS = 10_000  # files in a zip, or mails in an mbox
MAX_ATTACHMENTS = 500  # in one mail, with those of the mails inside it
MAX_NESTING = 8  # archives and mails inside one another
MAX_MARKUP_BYTES = 5 * MEGABYTE  # one HTML or plain text
MAX_MARKUP_DEPTH = 200
MAX_STYLE_RULES = 5000
MAX_NAME_CHARACTERS = 200


class Allowance(Struct, frozen=True):
    """What a worker process is given."""

    document_seconds: float = 180.0
    file_seconds: float = 3600.0
    memory_bytes: int = 3072 * MEGABYTE
    answer_bytes: int = 256 * MEGABYTE
    failures: int = 5  # documents in one file that may crash or hang before the file is given up


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:,.0f} MB"
