"""Exchange rates: those in force, a file of them, or one that is typed."""

from typing import Any

from starlette.responses import Response

from remitgate.accounting.rates.tables import PER_UNIT
from remitgate.app.company.exchange_rates import ImportedRates, import_rates
from remitgate.app.views.rates import rates_lacking, rates_view
from remitgate.app.views.wording import without_asides
from remitgate.console.auth.sessions import Notice
from remitgate.console.forms import Choice, Confirm, Date, Files, Form, Number, Parsed, Text
from remitgate.console.pages.settings.table_forms import TableForm, about_the_file
from remitgate.console.routes import READERS, page
from remitgate.console.visit import Visit
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import Books, date_of
from remitgate.kernel.company.exchange_rates import latest_rate
from remitgate.kernel.company.records import ExchangeRate
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.money import parse_currency

_REASON = "Only for a rate that is far from the last."


@page("/setup/rates", READERS, tab="Rates")
def rates(visit: Visit) -> Response:
    books = visit.service.books_now
    return visit.show("settings/rates", rates=rates_view(books), today=date_of(books.day))


class TypeRate(Form, path="/setup/rates", roles=cmd.SetRates.roles, button="Save the rate", tone="go"):
    currency = Parsed("Currency", parse_currency, help="Such as GBP.")
    worth = Number("One unit is worth", help="In the company's currency.")
    day = Date("From the day")
    reason = Text("Reason", help=_REASON, answers_for=("rate_leaps",)).optional()

    def confirm(self) -> Confirm:
        return Confirm("Save this rate?", [_in_words(self.books, self._rate), *self.would(self._save())])

    def act(self) -> Response:
        return _decided(self.visit, self._save(), "The rate is saved.")

    @property
    def _rate(self) -> ExchangeRate:
        if self.currency == self.books.company.currency:
            raise InputError("That is the company's own currency.", field="currency")
        if not (rate := ExchangeRate(self.currency, self.worth, self.day)).is_sound:
            raise InputError("Give a rate above 0, and below a billion.", field="worth")
        return rate

    def _save(self) -> Decision:
        return self.visit.ask(cmd.SetRates, (self._rate,), self.reason)


def _directions(form: Any) -> dict[str, str]:
    bases = dict.fromkeys((form.books.company.currency, "EUR", "USD"))
    return {PER_UNIT: "Per foreign unit"} | {each: f"Per one {each}" for each in bases}


class ImportRates(
    TableForm, path="/setup/rates/import", roles=cmd.SetRates.roles, button="Preview", slow=True
):
    file = Files("A CSV or Excel table, or the ECB's file")
    per = Choice("Its figures are", _directions, "As the file says").optional()
    as_of = Date("Take the rates of a past day", help="Optional. For month-end.").optional()
    reason = Text("Reason", help=_REASON, answers_for=("rate_leaps",)).optional()
    date_column = Text("Column of the date", rare=True).optional()

    def confirm(self) -> Confirm:
        imported = self._import()
        lines = [
            *[_in_words(self.books, each) for each in imported.rates],
            *map(without_asides, imported.notes),
        ]
        return Confirm(
            f"Preview of {self.file[0].name}", lines + self.would(imported.decision), "Import them"
        )

    def act(self) -> Response:
        imported = self._import()
        return _decided(self.visit, imported.decision, f"Rates imported: {len(imported.rates):,}.")

    def _import(self) -> ImportedRates:
        visit, options = self.visit, self.options({"date": self.date_column} if self.date_column else {})
        with about_the_file():
            return import_rates(
                visit.service, visit.actor, self.file[0], self.per, options, self.reason, as_of=self.as_of
            )


def _in_words(books: Books, rate: ExchangeRate) -> str:
    was = f" The last was {old.worth:f}." if (old := latest_rate(books, rate.currency)) else ""
    return f"1 {rate.currency} = {rate.worth:f} {books.company.currency}, from {rate.day}.{was}"


def _decided(visit: Visit, decision: Decision, says: str) -> Response:
    lacking = ", ".join(rates_lacking(decision.books))
    warning = Notice("warn", f"Open bills or requests still lack a rate for {lacking}.")
    return visit.decided(decision, says, None, *[warning] * bool(lacking))
