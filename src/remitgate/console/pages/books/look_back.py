"""The look-back over any export of past payments. It runs in a process of its own, and changes nothing."""

from pathlib import Path
from typing import Literal

from msgspec.structs import replace
from sse_starlette import ServerSentEvent
from starlette.responses import Response

from remitgate.accounting.look_back.layout import LAYOUT
from remitgate.app.look_back.looking import TITLES
from remitgate.app.views.wording import without_command
from remitgate.console.forms import Choice, Confirm, Fields, Files, Form, Number, Rows, Text, Whole
from remitgate.console.lists import Column, Filter, Listing, Tag
from remitgate.console.pages.settings.table_forms import TableForm, field_words
from remitgate.console.routes import READERS, page
from remitgate.console.visit import NotFoundError, Visit, download
from remitgate.console.web.look_backs import Asked, Row
from remitgate.console.web.rendering import fragment
from remitgate.console.web.streams import stream
from remitgate.kernel.errors import InputError

_SIGNS: dict[Literal["usual", "reversed"], str] = {"usual": "Credits", "reversed": "Payments"}
_ROWS_NAMED, _USUAL_DAYS = 10, 5
_FINDINGS = Listing[Row](
    "Findings",
    Column("vendor", "Vendor", lambda it: it.vendor, note=lambda it: it.reason),
    Column("kind", "Kind", lambda it: it.kind),
    Column("likely", "Likely", lambda it: Tag("likely", "warn") if it.is_likely else None),
    Column(
        "rows",
        "Rows",
        lambda it: ", ".join(map(str, it.rows[:_ROWS_NAMED])) + ", …" * (len(it.rows) > _ROWS_NAMED),
        sorts=False,
    ),
    Column("reason", "Why", lambda it: it.reason, export_only=True),
    Column("amount", "Amount", lambda it: it.amount, note=lambda it: it.currency),
    Column("currency", "Currency", lambda it: it.currency, export_only=True),
    filters=[
        Filter(
            "kind",
            Choice("Kind", {each: each for each in TITLES.values()}, "Any"),
            lambda it, kind: it.kind == kind,
        )
    ],
    sort="-amount",
)


@page("/books/look-back", READERS, tab="Look-back")
def look_back(visit: Visit) -> Response:
    own = visit.site.look_backs.of.get(visit.actor.name)
    result = own.job.result if own else None
    if (kind := visit.text("report_export")) in ("html", "xlsx"):
        if not (own and result):
            raise NotFoundError("That report is no longer here. Run the look-back again.")
        name = Path(own.name.removesuffix(".gz")).stem
        return download((own.folder / f"report.{kind}").read_bytes(), f"{name}-look-back.{kind}")
    return visit.show(
        "books/look_back",
        own=own,
        result=result,
        findings=result and _FINDINGS.of(visit, result.findings),
        plain=without_command,
    )


@page("/books/look-back/progress", READERS)
def progress(visit: Visit) -> Response:
    own, told = visit.site.look_backs.of.get(visit.actor.name), visit.number("after")

    def news() -> list[ServerSentEvent]:
        nonlocal told
        is_over, lines = own is None or not own.job.is_running, own.job.lines[told:] if own else []
        told += len(lines)
        events = [ServerSentEvent(fragment("shared/rows", "progress", line)) for line in lines]
        return events + [ServerSentEvent("done", event="done")] * is_over

    return stream(visit, news)


class _Mapped(Fields):
    field = Choice("The field", {each: field_words(each).capitalize() for each in sorted(LAYOUT.fields)})
    column = Text("Is read from the column", most=200)


class _Looking(TableForm):
    limit = Number("Approval limit", help="Optional. To find purchases that were split under it.").optional()
    within = Whole(
        "Days between the parts of a split", 0, 366, help=f"{_USUAL_DAYS}, if empty.", rare=True
    ).optional()
    signs = Choice("Negative amounts are", _SIGNS, "As the file shows", rare=True).optional()
    mapping = Rows("Columns", _Mapped, or_none=True, help="Only for one that is not recognised.", rare=True)

    def start(self, file: Path) -> Response:
        if self.limit is not None and self.limit <= 0:
            raise InputError("Give a limit above zero.", field="limit")
        options = replace(self.options({each.field: each.column for each in self.mapping}), signs=self.signs)
        asked = Asked(options, self.limit, _USUAL_DAYS if self.within is None else self.within)
        self.visit.site.look_backs.start(self.visit.actor.name, file, asked)
        return self.visit.redirect("/books/look-back")


class Look(_Looking, path="/books/look-back", roles=READERS, button="Look back", tone="go", slow=True):
    file = Files("An export of past payments", help="CSV, gzipped CSV or Excel, from any system.")

    def confirm(self) -> Confirm | None:
        own = self.visit.site.look_backs.of.get(self.visit.actor.name)
        if not (own and own.job.result):
            return None
        return Confirm(
            "Replace your last look-back?", [f"The findings in {own.name} are discarded."], "Replace it"
        )

    def act(self) -> Response:
        return self.start(self.file[0])


class TryAgain(
    _Looking, path="/books/look-back/again", roles=READERS, button="Try again", tone="go", slow=True
):
    def act(self) -> Response:
        own = self.visit.site.look_backs.of.get(self.visit.actor.name)
        if not (own and own.upload.exists()):
            raise InputError("That file is no longer here. Upload it again.")
        return self.start(own.upload)


class Discard(Form, path="/books/look-back/discard", roles=READERS, button="Discard it", tone="stop"):
    def act(self) -> Response:
        self.visit.site.look_backs.discard(self.visit.actor.name)
        return self.visit.done("The look-back and its file are discarded.", "/books/look-back")
