"""Imports, with a preview. What is confirmed is the very file that was previewed."""

import re
import secrets
import shutil
import time
from collections import Counter
from pathlib import Path
from typing import get_args

from starlette.responses import Response

from remitgate.console.routes import MAX_UPLOAD_BYTES, action
from remitgate.console.uploads import saved
from remitgate.console.visit import Visit
from remitgate.desk.importing import Imported, import_file
from remitgate.desk.typed import parse_pairs
from remitgate.desk.wording import describe, refusal, sentence
from remitgate.kernel import commands as cmd
from remitgate.kernel.errors import InputError
from remitgate.ledgers.importing import ImportOptions, TableName

_OPTIONS = ("table", "dates", "decimal", "status", "columns", "sheet")
_KEPT_SECONDS, _ROWS_SHOWN = 86_400, 20


@action("/setup/preview", cmd.PutVendor.roles, MAX_UPLOAD_BYTES)
def preview(visit: Visit) -> Response:
    for old in _folder(visit).glob("*"):
        if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    ticket = secrets.token_hex(16)
    path = saved(visit.uploads("file")[0], _folder(visit) / ticket)
    try:
        imported = _import(visit, path, dry_run=True)
    except InputError:
        shutil.rmtree(path.parent)
        raise
    currency = visit.books.company.currency
    rows = sorted(
        imported.rows, key=lambda row: row.result not in ("pending", "revised") and not row.findings
    )
    return visit.show(
        "preview",
        name=path.name,
        imported=imported,
        counts=Counter(row.result for row in imported.rows),
        rows=[
            (row, [sentence(describe(each, currency)) for each in row.findings]) for row in rows[:_ROWS_SHOWN]
        ],
        options={name: visit.text(name) for name in _OPTIONS} | {"ticket": ticket},
        attests=visit.text("table") == "vendors" and not visit.books.trading,
    )


@action("/setup/import", cmd.PutVendor.roles)
def confirm(visit: Visit) -> Response:
    ticket = visit.text("ticket")
    if not (re.fullmatch(r"[0-9a-f]{32}", ticket) and (paths := list((_folder(visit) / ticket).glob("*")))):
        raise InputError("That preview is no longer here. Choose the file again.")
    counts = Counter(row.result for row in _import(visit, paths[0], dry_run=False).rows)
    shutil.rmtree(paths[0].parent, ignore_errors=True)
    return visit.done(
        f"Imported: {', '.join(f'{n:,} {result}' for result, n in counts.items()) or 'nothing'}."
    )


def _import(visit: Visit, path: Path, *, dry_run: bool) -> Imported:
    table: TableName = visit.choice("table", get_args(TableName))
    options = ImportOptions(
        parse_pairs(
            [each for each in visit.text("columns").split(";") if each.strip()], "Columns", "FIELD=HEADER"
        ),
        visit.choice("dates", (None, "dmy", "mdy")),
        visit.choice("decimal", (None, ".", ",")),
        visit.text("sheet") or None,
        bills_status=visit.choice("status", (None, "paid", "open")),
    )
    imported = import_file(visit.desk, visit.actor, table, path, options, dry_run=dry_run)
    if refused := imported.refused:
        raise InputError(f"{path.name}, row {refused.row}: {refusal(refused.decision)} Nothing was imported.")
    return imported


def _folder(visit: Visit) -> Path:
    return visit.desk.home.state_folder / "previews" / visit.books.company.id
