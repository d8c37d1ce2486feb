"""What every form that imports a table asks."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from remitgate.accounting.imports.options import DateOrder, DecimalMark, ImportOptions
from remitgate.app.views.wording import without_asides
from remitgate.console.forms import Choice, Form, Text
from remitgate.kernel.errors import InputError

_DATES: dict[DateOrder, str] = {"dmy": "1 February", "mdy": "2 January"}
_MARKS: dict[DecimalMark, str] = {".": "Point", ",": "Comma"}
_FIELD_WORDS = {"iban": "IBAN", "bic": "BIC", "bsb": "BSB", "ssn": "SSN", "gl_account": "ledger account"}


def field_words(field: str) -> str:
    return _FIELD_WORDS.get(field) or field.replace("_", " ")


@contextmanager
def about_the_file() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        # The form lists each line as a fault, so it needs none that only introduces the others.
        faults = [line for line in str(error).splitlines() if not line.endswith(":")]
        raise InputError(without_asides("\n".join(faults)), field="file") from error


class TableForm(Form):
    """A subclass declares `file`."""

    dates = Choice("01/02/2027 is", _DATES, "As the file shows", rare=True).optional()
    decimal = Choice("Decimal mark", _MARKS, "As the file shows", rare=True).optional()
    sheet = Text("Sheet", rare=True).optional()
    encoding = Text("Encoding", help="Such as cp1250.", rare=True).optional()

    def given(self, name: str) -> str:
        """As it was sent, even while the form is shown again and its fields are not read."""
        typed = self.visit.sent.typed if self.visit.sent else self._typed
        return next(filter(None, typed.get(name, ())), "")

    @property
    def kept_file(self) -> Path | None:
        return next(iter(self.visit.kept_files.paths(self.given("file"))), None)

    def options(self, columns: Mapping[str, str]) -> ImportOptions:
        return ImportOptions(columns, self.dates, self.decimal, self.sheet, self.encoding)
