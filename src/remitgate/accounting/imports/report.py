"""What became of each row of a file: its faults, the notes on it, and the rows that it cannot leave."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import product

from remitgate.kernel.errors import InputError

MAX_FAULTS = 20
WAY_OUT = "To import the good rows now, have those with a fault set aside (`--set-aside FILE`)."
UNKNOWN = object()  # a part of a record's key that could not be read, and so could be anything

_ROWS_NAMED = 5

Key = tuple[Hashable, ...]


class Fault(Exception):
    def __init__(self, row: int, message: str, kind: object = None) -> None:
        super().__init__(message)
        self.row = row
        self.kind = kind or message  # of faults of one kind, a refusal shows only the first


class Report:
    """Rows are known by their numbers in a spreadsheet."""

    def __init__(self, name: str, record: str, *, sets_aside: bool) -> None:
        self.name, self.record, self.sets_aside = name, record, sets_aside
        self.merged: set[int] = set()
        self.skipped: set[int] = set()
        self.set_aside: dict[int, str] = {}  # with the cause
        self._faults: dict[int, Fault] = {}
        self._shown: dict[object, Fault] = {}
        self._keys: dict[int, Key] = {}
        self._members: defaultdict[Key, list[int]] = defaultdict(list)
        self._suspected: defaultdict[int, list[int]] = defaultdict(list)
        self._remarks: list[str] = []
        self._noted: defaultdict[str, set[int]] = defaultdict(set)

    def remark(self, text: str) -> None:
        if text not in self._remarks:
            self._remarks.append(text)

    def note(self, row: int, text: str) -> None:
        self._noted[text].add(row)

    def skip(self, row: int, text: str) -> None:
        self.skipped.add(row)
        self.note(row, text)

    def merge(self, row: int, text: str) -> None:
        if row not in self.skipped:
            self.merged.add(row)
            self.note(row, text)

    def fault(self, fault: Fault) -> None:
        if self._faults.setdefault(fault.row, fault) is fault and not self.sets_aside:
            self._shown.setdefault(fault.kind, fault)
            if len(self._shown) > MAX_FAULTS:
                raise self._refusal()

    def belongs(self, row: int, key: Key) -> None:
        """Rows with one key go in together or not at all: half a bill would be paid as the whole."""
        self._keys[row] = key
        self._members[key].append(row)

    def may_belong(self, row: int, others: Iterable[int]) -> None:
        """For a row so damaged that its own key cannot be trusted."""
        self._suspected[row].extend(others)

    def key_of(self, row: int) -> Key:
        return self._keys.get(row, ("row", row))

    def conclude(self) -> None:
        """Refuses the file if it has a fault; or sets aside each faulty row, with the rest of its record."""
        if self._shown:
            raise self._refusal()
        self.set_aside |= {row: str(fault) for row, fault in self._faults.items()}
        culprits: dict[Key, int] = {}
        for row in sorted(self._faults):
            for each in (row, *self._suspected.get(row, ())):
                culprits.setdefault(self.key_of(each), row)
        for key, rows in self._members.items() if culprits else ():
            for alike in product(*[(part, UNKNOWN) for part in key]):
                if alike in culprits:
                    self._send_with(culprits[alike], rows)
                    break

    def refuse(self, row: int, cause: str) -> None:
        """For a row that was read without a fault, and that the books do not take."""
        self.set_aside[row] = f"Row {row}: {cause}"
        self._send_with(row, self._members.get(self.key_of(row), ()))

    @property
    def noted_rows(self) -> dict[str, list[int]]:
        """Each note with all its rows, of which `notes` names only the first few."""
        kept = {text: sorted(rows - self.set_aside.keys()) for text, rows in self._noted.items()}
        return {text: rows for text, rows in kept.items() if rows}

    @property
    def notes(self) -> list[str]:
        return self._remarks + [f"{text}: {_rows_named(rows)}." for text, rows in self.noted_rows.items()]

    def _send_with(self, culprit: int, rows: Iterable[int]) -> None:
        for row in rows:
            self.set_aside.setdefault(
                row, f"Row {row}: goes with row {culprit}, which may be the same {self.record}."
            )

    def _refusal(self) -> InputError:
        faults = sorted(self._shown.values(), key=lambda fault: fault.row)
        lines = [f"  {fault}" for fault in faults[:MAX_FAULTS]]
        more = [f"Only the first {MAX_FAULTS} faults are shown."] * (len(faults) > MAX_FAULTS)
        return InputError("\n".join([f"Nothing was imported from {self.name}:", *lines, *more, WAY_OUT]))


def _rows_named(rows: list[int]) -> str:
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:_ROWS_NAMED]))}{more}"
