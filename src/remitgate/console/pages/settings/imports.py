"""Imports, with a preview. What is confirmed is the very file that was previewed, with the same outcome."""

from collections import Counter
from functools import cached_property
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace
from starlette.responses import Response

from remitgate.accounting.imports.layouts import LAYOUTS
from remitgate.accounting.imports.options import TableName
from remitgate.accounting.imports.report import WAY_OUT
from remitgate.app.accounting.import_words import record_in_words
from remitgate.app.accounting.importing import (
    Imported,
    ImportedRow,
    headers_of,
    import_file,
    table_sizes,
    tally_in_words,
)
from remitgate.app.parsing import parse_pairs
from remitgate.app.views.wording import RefusalError, describe, plainly, without_asides
from remitgate.console.auth.sessions import Notice
from remitgate.console.forms import Choice, Confirm, Fields, Files, Hidden, Rows
from remitgate.console.pages.settings.table_forms import TableForm, about_the_file, field_words
from remitgate.console.routes import READERS, page
from remitgate.console.visit import Visit, download
from remitgate.kernel import commands as cmd
from remitgate.kernel.errors import InputError

_ROWS_SHOWN, _ROWS_VOUCHED_FOR = 200, 2000
_UNREAD = "(none)"
_TABLES: dict[TableName, str] = {
    "accounts": "The chart of accounts",
    "tax-codes": "Tax codes",
    "departments": "Classes or departments",
    "vendors": "Vendors",
    "orders": "Purchase orders",
    "receipts": "Receipts",
    "contracts": "Contracts",
    "bills": "Past and open bills",
}
_STATUSES: dict[Literal["paid", "open"], str] = {"paid": "Paid", "open": "Open"}
_SIGNS: dict[Literal["usual", "reversed"], str] = {"usual": "Credit notes", "reversed": "Bills"}
_RESULTS = {"added": "new", "revised": "revised", "unchanged": "unchanged", "pending": "waiting for a call"}


class _Row(NamedTuple):
    row: int
    record: str
    details: list[str]
    result: str
    account_change: str
    notes: list[str]


class _Preview(NamedTuple):
    rows: list[_Row]
    counts: dict[str, int]
    columns: dict[str, str]
    set_aside: list[str]
    warnings: list[str]


@page("/setup/imports", READERS, tab="Imports")
def imports(visit: Visit) -> Response:
    sizes = table_sizes(visit.books)
    counts = [(name.replace("-", " "), f"{sizes[name]:,}") for name in _TABLES]
    return visit.show("settings/imports", counts=counts, opening_import_over=visit.books.opening_import_over)


def _fields(form: Any) -> dict[str, str]:
    words = {field: field_words(field) for field in LAYOUTS[form.given("table")].fields}
    return {field: text[0].upper() + text[1:] for field, text in sorted(words.items())}


class _Mapped(Fields):
    field = Choice("The field", _fields)
    column = Choice[str](
        "Is read from", lambda form: {each: each for each in form.headers} | {_UNREAD: "No column"}
    )


class _Import(TableForm):
    table = Choice("The file holds", _TABLES)
    faults = Choice("Rows with a fault", {"set-aside": "Are set aside"}, "Stop the import").optional()
    file = Files("A CSV or Excel file")
    mapping = Rows(
        "Columns",
        _Mapped,
        or_none=True,
        help="Only for a column that is not recognised, or is misread.",
        when=lambda form: bool(form.headers),
    )
    status = Choice("Bills with no status are", _STATUSES, "As the file shows", rare=True).optional()
    signs = Choice("Negative amounts are", _SIGNS, "As the file shows", rare=True).optional()
    columns = Hidden("Columns, as FIELD=HEADER; …").optional()

    @cached_property
    def headers(self) -> list[str]:
        table = next((each for each in _TABLES if each == self.given("table")), None)
        if table is None or (path := self.kept_file) is None:
            return []
        return headers_of(table, path, self.given("sheet") or None, self.given("encoding") or None)

    def run(self, *, dry_run: bool) -> Imported:
        pairs = [each for text in self.columns or () for each in text.split(";") if each.strip()]
        columns = parse_pairs(pairs, "Columns", "FIELD=HEADER")
        columns |= {each.field: "" if each.column == _UNREAD else each.column for each in self.mapping}
        options = replace(
            self.options(columns), bills_status=self.status, signs=self.signs, sets_aside=bool(self.faults)
        )
        visit, (path,) = self.visit, self.file
        with about_the_file():
            imported = import_file(visit.service, visit.actor, self.table, path, options, dry_run=dry_run)
            if refused := imported.refused:
                says = " ".join(plainly(RefusalError(refused.decision)))
                if not refused.is_about_the_person:
                    says += f"\n{WAY_OUT}"
                raise InputError(f"Row {refused.row}: {says}")
        return imported


class Import(
    _Import, path="/setup/preview", roles=cmd.PutVendor.roles, button="Preview", tone="go", slow=True
):
    def confirm(self) -> Confirm:
        imported = self.run(dry_run=True)
        vouches = self.table == "vendors" and not self.books.opening_import_over
        rows = sorted(
            imported.rows,
            key=lambda row: (
                not row.account_change,
                row.result not in ("pending", "revised") and not row.findings,
            ),
        )
        changed = sum(bool(row.account_change) for row in rows)
        warnings = [
            "By importing these vendors you vouch for their accounts. They can then be paid with no call."
        ] * vouches + [f"Vendors on file whose account this changes: {changed:,}. Each is marked."] * (
            changed > 0
        )
        preview = _Preview(
            [*map(self._shown, rows[: max(changed, _ROWS_VOUCHED_FOR if vouches else _ROWS_SHOWN)])],
            Counter(row.result for row in rows),
            {field_words(field): header for field, header in imported.columns.items()},
            [*map(without_asides, imported.set_aside.summary())] if imported.set_aside else [],
            warnings,
        )
        lines = [tally_in_words(imported.tally, dry_run=True), *map(without_asides, imported.notes)]
        button = f"Import {len(rows):,} record{'s' * (len(rows) != 1)}"
        return Confirm(f"Preview of {self.file[0].name}", lines, button, "settings/preview", preview)

    def act(self) -> Response:
        imported = self.run(dry_run=False)
        counts = Counter(row.result for row in imported.rows)
        results = ", ".join(f"{count:,} {_RESULTS[result]}" for result, count in counts.items()) or "nothing"
        says = f"Imported: {results}. {tally_in_words(imported.tally)}"
        return self.visit.redirect("/setup/imports", Notice("warn" if imported.set_aside else "good", says))

    def _shown(self, row: ImportedRow) -> _Row:
        notes = [describe(each, self.books.company.currency)["says"] for each in row.findings]
        record, *details = record_in_words(self.books, row.command)
        return _Row(row.row, record, details, row.result, row.account_change, notes)


class ImportPreviewed(Import, path="/setup/import", roles=cmd.PutVendor.roles, button="Preview", slow=True):
    """The same, at its released address."""


class SetAside(_Import, path="/setup/set-aside", roles=cmd.PutVendor.roles, button="Download them"):
    def act(self) -> Response:
        if (set_aside := self.run(dry_run=True).set_aside) is None:
            raise InputError("No row of that file is set aside any more. Preview it again.")
        return download(set_aside.csv, f"{self.file[0].stem}-set-aside.csv")
