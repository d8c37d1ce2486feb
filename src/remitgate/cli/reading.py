from pathlib import Path
from typing import Annotated, Any

import typer

from remitgate.cli.invocation import Invocation
from remitgate.cli.terminal import facts, heading, say, table
from remitgate.desk.files import read_file
from remitgate.intake.quarantine import MAX_FILE_BYTES, Quarantine, Setting
from remitgate.intake.summary import summarise


def read(call: Invocation, file: Annotated[Path, typer.Argument(help="An invoice or a mail.")]) -> None:
    """Show what one file says, before any check against the books. It needs no company."""
    data = read_file(file, MAX_FILE_BYTES)
    with Quarantine(Setting(), workers=1) as quarantine:
        (reports,) = quarantine.read_all([(file.name, data)])
    summary = summarise(reports)
    call.answer(summary, lambda: _print_invoice(summary))


def _print_invoice(document: dict[str, Any]) -> None:
    listed_apart = ("lines", "others", "problems", "iban")
    facts((key.replace("_", " "), value) for key, value in document.items() if key not in listed_apart)
    if document["lines"]:
        say()
        table(("Line", ">Quantity", ">Net", ">Tax %"), [list(line.values()) for line in document["lines"]])
    for other in document.get("others", ()):
        heading("Also in this file")
        _print_invoice(other)
    for problem in document.get("problems", ()):
        say(f"\n{problem['name']} could not be read. {problem['problem']}")
