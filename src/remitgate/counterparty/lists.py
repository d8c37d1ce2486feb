"""Lists that the company keeps as files: sanctioned names, and its employees' accounts."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from anyascii import anyascii
from rapidfuzz import fuzz, process

from remitgate.counterparty.asking import NoAnswerError, line_of
from remitgate.counterparty.evidence import Listed, Payroll, Screening
from remitgate.kernel.keys import name_words
from remitgate.rails.decoding import decoded

MAX_LIST_BYTES = 100 * 2**20
_NEAR, _LETTERS_TO_BE_NEAR, _MOST_HITS = 92, 10, 5
_NAME_HEADER = re.compile(r"(full|whole|entity|legal|company|primary|name ?alias)?[ _]?(whole)?names?", re.I)
_ROWS_TO_HEADER = 20


class Sanctions:
    """OFAC's SDN.CSV and ALT.CSV, a table with a `name` column, or one name a line."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._lists: list[str] = []
        self._listed: list[tuple[str, str]] = []
        for path in paths:
            label, text = _read(path)
            if not (names := list(_names(path.name, text))):
                raise NoAnswerError(f"The sanctions list {path.name} holds no name.")
            self._lists.append(label)
            self._listed += [(name, f"{path.name}, row {row}") for row, name in names]
        self._keys = [_key(name) for name, _ in self._listed]

    def screen(self, names: Sequence[str]) -> Screening:
        hits = []
        for asked in dict.fromkeys(names):
            key = _key(asked)
            cutoff = _NEAR if len(key) >= _LETTERS_TO_BE_NEAR else 100
            found = process.extract(key, self._keys, scorer=fuzz.ratio, score_cutoff=cutoff, limit=_MOST_HITS)
            hits += [Listed(asked, *self._listed[place], score == 100) for _, score, place in found if key]
        return Screening(tuple(self._lists), len(self._keys), tuple(hits))


class Employees:
    """Any table that has their accounts, whatever its columns are called."""

    def __init__(self, path: Path) -> None:
        self._label, text = _read(path)
        self._rows = [{_compact(cell) for cell in re.split(r"[,;|\t]", line)} for line in text.splitlines()]
        if not any(re.search(r"\d{4}|@", cell) for row in self._rows for cell in row):
            raise NoAnswerError(f"The employees' file {path.name} holds no account.")

    def holding(self, accounts: Sequence[str]) -> Payroll:
        wanted = []
        for account in accounts:
            scheme, *parts = account.split(":")
            numbers = {*map(_compact, parts if scheme == "aba" else parts[-1:])}
            wanted += [numbers, {_compact("".join(parts))}]
        rows = [place for place, row in enumerate(self._rows, start=1) if any(each <= row for each in wanted)]
        return Payroll(self._label, tuple(rows))


def _read(path: Path) -> tuple[str, str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise NoAnswerError(f"{path.name} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_LIST_BYTES or (text := decoded(data)) is None or "\0" in str(text):
        raise NoAnswerError(f"{path.name} is not a CSV or text file of at most {MAX_LIST_BYTES >> 20} MB.")
    return f"{path.name} {sha256(data).hexdigest()}", str(text).lstrip("\ufeff").rstrip("\x1a\r\n")


def _names(file: str, text: str) -> Iterator[tuple[int, str]]:
    for separator in ",;\t":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error as error:
            raise NoAnswerError(f"{file} cannot be read as a table: {error}.") from error
        if (layout := _layout(rows)) is not None:
            first, column = layout
            named = [(place, row[column]) for place, row in enumerate(rows, start=1) if len(row) > column]
            break
    else:
        if all(_is_a_row(line) for line in text.splitlines()[:_ROWS_TO_HEADER] if line):
            raise NoAnswerError(f"{file} has no column called `name`, and is not OFAC's SDN or ALT file.")
        first, named = 0, list(enumerate(text.splitlines(), start=1))
    for place, name in named:
        if place > first and (name := line_of(name).strip('"')) not in ("", "-0-"):
            yield place, name


def _is_a_row(line: str) -> bool:
    """The comma in `Doe, John` has a space after it."""
    return line.count(",") > 2 or re.search(r"[;\t]|,\S", line) is not None


def _layout(rows: list[list[str]]) -> tuple[int, int] | None:
    """The header's row, or 0 for OFAC's files, which have none; and the column of the names."""
    for place, row in enumerate([[cell.strip() for cell in row] for row in rows[:_ROWS_TO_HEADER]], start=1):
        if len(row) == 12 and row[0].isdigit():
            return 0, 1
        if len(row) == 5 and row[0].isdigit() and row[2].lower() in ("aka", "fka", "nka"):
            return 0, 3
        if len(row) > 1 and (columns := [at for at, cell in enumerate(row) if _NAME_HEADER.fullmatch(cell)]):
            return place, columns[0]
    return None


def _key(name: str) -> str:
    """`DOE, John` is `John Doe`."""
    return " ".join(sorted(name_words(anyascii(name))))


def _compact(cell: str) -> str:
    """A spreadsheet drops a number's leading zeros."""
    return re.sub(r"[^\w@]", "", cell).upper().lstrip("0")
