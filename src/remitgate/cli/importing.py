from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from remitgate.cli.decisions import print_findings
from remitgate.cli.invocation import BAD_INPUT, REFUSED, Invocation
from remitgate.cli.terminal import counted, say, track
from remitgate.desk.importing import Imported, RefusedRow, import_file
from remitgate.desk.typed import parse_pairs
from remitgate.desk.views import decision_view
from remitgate.desk.wording import describe, refusal, sentence
from remitgate.ledgers.importing import ImportOptions, TableName

_ROWS_SHOWN = 20
_ABOUT_THE_PERSON = {"person_unknown", "role_missing"}


def import_(
    call: Invocation,
    table: Annotated[TableName, typer.Argument(metavar="accounts|vendors|orders|receipts|contracts|bills")],
    file: Annotated[Path, typer.Argument(help="A CSV or Excel file.")],
    columns: Annotated[
        list[str] | None, typer.Option("--map", metavar="FIELD=HEADER", help="Read a field from this column.")
    ] = None,
    dates: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 01/02/2027.")] = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The text encoding, such as cp1250.")] = None,
    status: Annotated[Literal["paid", "open"] | None, typer.Option(help="Of bills that state none.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen.")] = False,
) -> None:
    """Import an export of your accounting system: all its rows, or none."""
    options = ImportOptions(
        parse_pairs(columns, "--map", "FIELD=HEADER"), dates, decimal, sheet, encoding, status
    )
    with call.desk() as desk:
        imported = import_file(
            desk,
            desk.person(call.person),
            table,
            file,
            options,
            dry_run=dry_run,
            track=lambda rows: track(rows, "Importing", len(rows)),
        )
        currency = desk.books.company.currency
    if imported.refused is not None:
        _refuse(call, file, imported.refused)
    counts = Counter(row.result for row in imported.rows)
    remarkable = [
        {"row": row.row, "id": row.record, "result": row.result, "notes": notes}
        for row in imported.rows
        for notes in [[describe(finding, currency) for finding in row.findings]]
        if row.result in ("revised", "pending") or notes
    ]

    def in_words() -> None:
        summary = ", ".join(f"{number:,} {result}" for result, number in counts.items()) or "nothing"
        say(f"{'Would import' if dry_run else 'Imported'} {table} from {file.name}: {summary}.")
        _print_details(imported, currency, dry_run)

    answer = {result: counts[result] for result in ("added", "revised", "unchanged", "pending")}
    call.answer(
        {**answer, "rows": remarkable, "columns": imported.columns, "notes": imported.notes}, in_words
    )


def _print_details(imported: Imported, currency: str, with_columns: bool) -> None:
    for field, header in imported.columns.items() if with_columns else ():
        say(f"  {field} is read from {header!r}")
    for note in imported.notes:
        say(f"  {note}")
    rows = [row for row in imported.rows if row.result == "revised" or row.findings]
    for row in rows[:_ROWS_SHOWN]:
        notes = " ".join(sentence(describe(finding, currency)) for finding in row.findings)
        say(f"  Row {row.row}: {notes or f'{row.record} was revised.'}")
    if len(rows) > _ROWS_SHOWN:
        say(f"  And {counted(len(rows) - _ROWS_SHOWN, 'more row')}; --json lists them all.")
    if any(row.result == "pending" for row in rows):
        say("Next: remitgate changes")


def _refuse(call: Invocation, file: Path, refused: RefusedRow) -> None:
    if _ABOUT_THE_PERSON.isdisjoint(finding.code for finding in refused.decision.findings):
        call.fail(
            f"{file.name}, row {refused.row}: {refusal(refused.decision)} Nothing was imported.", BAD_INPUT
        )
    view = decision_view(refused.decision)

    def in_words() -> None:
        say("Refused. Nothing was imported.")
        print_findings(view, None)

    call.answer(view, in_words)
    raise typer.Exit(REFUSED)
