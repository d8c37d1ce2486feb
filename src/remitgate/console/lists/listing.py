"""A list, declared once: it is searched, filtered, sorted, paged and exported by its address."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

from remitgate.app.accounting.spreadsheets import csv_bytes
from remitgate.console.forms.fields import Control, Errors, Field
from remitgate.console.lists.columns import Column, Money, Tag, exported, folded, sort_key, written
from remitgate.console.visit import EarlyAnswer, Visit, download
from remitgate.kernel.errors import InputError

R = TypeVar("R")
PER_PAGE, MOST_EXPORTED, _MOST_TYPED = 50, 100_000, 200


class Filter(Generic[R]):
    """Any field that takes one input, such as a `Choice` or a `Date`. Left empty, it keeps every row."""

    def __init__(self, name: str, field: Field[Any], keeps: Callable[[R, Any], bool] | None = None) -> None:
        """Rows in memory need `keeps`, which gets a row and the field's value."""
        self.name, self.field, self.keeps = name, field.optional(), keeps


class Query(NamedTuple):
    words: str
    filters: Mapping[str, Any]  # the values of those that are filled in
    sort: str | None  # a column's name, or the source's own order
    descending: bool
    offset: int
    limit: int


class Found(NamedTuple, Generic[R]):
    rows: Sequence[R]
    total: int  # of all that match, on any page
    is_total_exact: bool = True  # else there are at least as many


class Cell(NamedTuple):
    text: str
    style: str
    tone: str | None  # if it is a tag
    link: str | None
    note: str | None


class ListView(NamedTuple, Generic[R]):
    label: str
    columns: list[Column[R]]
    rows: list[tuple[R, list[Cell]]]
    total: int
    is_total_exact: bool
    query: Query
    controls: list[Control]
    kept: dict[str, str]  # the rest of the address, for the form of filters
    link: Callable[..., str]  # this page, with some of the list's parameters changed
    prefix: str


class Listing(Generic[R]):
    def __init__(
        self,
        label: str,
        *columns: Column[R],
        filters: Sequence[Filter[R]] = (),
        sort: str = "",
        prefix: str = "",
        per_page: int = PER_PAGE,
    ) -> None:
        """`sort` is a column's name, after `-` if descending. A page's second list needs a `prefix`."""
        self._label, self._columns, self._filters = label, {each.name: each for each in columns}, filters
        self._sort, self._prefix, self._per_page = sort, prefix, per_page

    def of(self, visit: Visit, source: Iterable[R] | Callable[[Query], Found[R]]) -> ListView[R]:
        """From all the rows, or from a function that answers a `Query`. An export ends the page here."""
        find = source if callable(source) else self._in_memory(source)
        prefix, given, errors = self._prefix, dict(visit.request.query_params), Errors()
        query = self._query(visit, errors)
        if visit.text(f"{prefix}export") and not errors:
            raise EarlyAnswer(download(self._csv(find, query), f"{self._label.lower()}.csv"))
        found: Found[R] = Found((), 0) if errors else find(query)
        if found.total and not found.rows:
            query = query._replace(offset=(found.total - 1) // query.limit * query.limit)
            found = find(query)

        def link(**changes: object) -> str:
            changed = given | {f"{prefix}from": ""} | {prefix + name: each for name, each in changes.items()}
            asked = urlencode({name: each for name, each in changed.items() if each})
            return f"{visit.request.url.path}?{asked}"

        typed = {name: [text] for name, text in given.items()}
        controls = [each.field.control(prefix + each.name, typed, errors, visit) for each in self._filters]
        own = {f"{prefix}q", f"{prefix}from", f"{prefix}export", *(each.name for each in controls)}
        kept = {name: text for name, text in given.items() if name not in own}
        columns = [each for each in self._columns.values() if not each.export_only]
        rows = [(row, [_cell(each, row) for each in columns]) for row in found.rows]
        return ListView(
            self._label, columns, rows, found.total, found.is_total_exact, query, controls, kept, link, prefix
        )

    def _query(self, visit: Visit, errors: Errors) -> Query:
        prefix, filters = self._prefix, {}
        for each in self._filters:
            if text := visit.text(prefix + each.name):
                try:
                    filters[each.name] = each.field.parse(text[:_MOST_TYPED], visit)
                except InputError as error:
                    errors[prefix + each.name] = [str(error)]
        asked = visit.text(f"{prefix}sort")
        column = self._columns.get(asked.removeprefix("-"))
        sort = asked if column and column.sorts else self._sort
        words, offset = visit.text(f"{prefix}q")[:_MOST_TYPED], visit.number(f"{prefix}from")
        return Query(
            words, filters, sort.removeprefix("-") or None, sort.startswith("-"), offset, self._per_page
        )

    def _in_memory(self, source: Iterable[R]) -> Callable[[Query], Found[R]]:
        rows = list(source)

        def find(query: Query) -> Found[R]:
            found, columns = rows, self._columns.values()
            for each in self._filters:
                assert each.keeps, f"The filter {each.name} must say which rows it keeps."
                if each.name in query.filters:
                    found = [row for row in found if each.keeps(row, query.filters[each.name])]
            if words := [*map(folded, query.words.split())]:
                texts = (" ".join(folded(written(each.value(row))) for each in columns) for row in found)
                found = [row for row, text in zip(found, texts, strict=True) if all(w in text for w in words)]
            if query.sort:
                value = self._columns[query.sort].value
                found = sorted(found, key=lambda row: sort_key(value(row)), reverse=query.descending)
                found.sort(key=lambda row: not written(value(row)))
            return Found(found[query.offset : query.offset + query.limit], len(found))

        return find

    def _csv(self, find: Callable[[Query], Found[R]], query: Query) -> bytes:
        found = find(query._replace(offset=0, limit=MOST_EXPORTED))
        if found.total > len(found.rows):
            raise InputError(f"An export takes {len(found.rows):,} rows, and this has more. Filter it.")
        values = [[each.value(row) for each in self._columns.values()] for row in found.rows]
        money = {place for row in values for place, each in enumerate(row) if isinstance(each, Money)}
        header: list[str] = []
        for place, column in enumerate(self._columns.values()):
            header += [column.label, *[f"{column.label}: currency"] * (place in money)]
        cells = (
            [cell for place, each in enumerate(row) for cell in exported(each, is_money=place in money)]
            for row in values
        )
        # By this mark Excel knows the file for UTF-8.
        return "\ufeff".encode() + csv_bytes(header, cells)


def _cell(column: Column[R], row: R) -> Cell:
    value = column.value(row)
    is_number = isinstance(value, Money | int | Decimal)
    style = "num" if is_number else "mono" if column.mono else "" if isinstance(value, str) else "whole"
    return Cell(
        written(value),
        style + " wide" * (column.wide and not isinstance(value, Money)),
        value.tone if isinstance(value, Tag) else None,
        column.link(row) if column.link else None,
        column.note(row) if column.note else None,
    )
