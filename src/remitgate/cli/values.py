"""Arguments that several commands take."""

from typing import Annotated

import typer

from remitgate.kernel.access.handlers import MAX_GRACE_DAYS

BillId = Annotated[str, typer.Argument(metavar="ID", help="A bill's id, or its first characters.")]
Reason = Annotated[str, typer.Option(help="Why. It goes on the record.")]
Database = Annotated[
    str | None,
    typer.Option(
        metavar="URL", envvar="REMITGATE_DATABASE", help="Keep the journal in this PostgreSQL database."
    ),
]
GraceHours = Annotated[int, typer.Option(min=0, max=MAX_GRACE_DAYS * 24, help="How long the old key lasts.")]
Street = Annotated[str | None, typer.Option(help="With the building's number.")]
State = Annotated[str | None, typer.Option(help="Or the province, where addresses have one.")]
Country = Annotated[str | None, typer.Option(help="Two letters, such as DE.")]
