"""Finds the statements in a file, or among what intake set aside."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from remitgate.app.files import read_file
from remitgate.app.inbox.evidence import find_item, parts_of, reports_of
from remitgate.app.inbox.intake import quarantine_for, setting_of
from remitgate.app.readmodels.lists import Selection, list_records
from remitgate.app.service import Service
from remitgate.app.vendors.statements.views import RECENT_DAYS, is_recent, statement_view
from remitgate.app.views.records import View
from remitgate.intake.quarantine import MAX_FILE_BYTES
from remitgate.intake.report import Part, Report
from remitgate.kernel.books import Books, date_of
from remitgate.kernel.company.records import Document
from remitgate.kernel.errors import InputError


def statements_in(service: Service, file_or_id: str) -> list[tuple[Report, Part]]:
    """A file is read in quarantine, and is not kept."""
    path = Path(file_or_id)
    if file_or_id.upper().startswith("D-") and not path.exists():
        document, number = find_item(service.books, file_or_id)
        parts = [each for at, each in parts_of(reports_of(service, document)).items() if at == number]
        if not any(part.reading and part.reading.statement for _, part in parts):
            # An earlier release may have read it, and kept no items.
            parts = _read(service, path.name, service.home.documents.get(document.digest) or b"")
    else:
        parts = _read(service, path.name, read_file(path, MAX_FILE_BYTES))
    if found := [
        (report, part) for report, part in parts if part.reading and part.reading.kind == "statement"
    ]:
        return [(report, part) for report, part in found if part.reading and part.reading.statement] or found
    lacking = "It has neither that title nor a table of invoices with their numbers and amounts."
    problem = next((part.problem for _, part in parts if part.problem), lacking)
    raise InputError(f"No statement could be read in {path.name}. {problem}")


def _read(service: Service, name: str, data: bytes) -> list[tuple[Report, Part]]:
    with quarantine_for(service, setting_of(service.books.company), workers=1) as quarantine:
        (reports,) = quarantine.read_all([(name, data)])
    return list(parts_of(reports).values())


def vendors_to_chase(service: Service) -> list[str]:
    """The names of those whose recent statements list an invoice or a credit that we lack."""
    since = date_of(service.books.day - RECENT_DAYS)
    lately = list_records(service, "document", Selection(["set_aside"], since=since, sort="day", most=None))
    recent = [each for each in lately.items if is_recent(service.books, each)]
    return sorted({view["vendor_name"] for view, _ in never_received(service, service.books, recent)})


def never_received(
    service: Service, books: Books, documents: Iterable[Document]
) -> Iterator[tuple[View, View]]:
    """Each invoice and credit that these statements list and the books lack, after its statement."""
    for document in documents:
        for number in [number for number, cause in document.set_aside if cause == "statement"]:
            with suppress(InputError, KeyError):  # `inbox` says what could not be read
                view = statement_view(books, *parts_of(reports_of(service, document))[number])
                for each in view["differences"]:
                    if each["cause"] in ("invoice_missing", "credit_missing"):
                        yield view, each
