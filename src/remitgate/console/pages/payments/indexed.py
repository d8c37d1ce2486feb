"""Answers a list's query from the read models."""

from collections.abc import Callable, Collection
from typing import Any, cast

from remitgate.app.readmodels.lists import Selection, Sort, list_records
from remitgate.console.forms import Choice, Date
from remitgate.console.lists import Filter, Found, Query
from remitgate.console.visit import Visit


def indexed(
    visit: Visit, kind: str, words: str = "", statuses: Collection[str] = ()
) -> Callable[[Query], Found[Any]]:
    """The columns that sort bear the index's names, and the filters are those of `filters`."""

    def find(query: Query) -> Found[Any]:
        state = query.filters.get("state")
        selection = Selection(
            [state] if state else statuses,
            words=f"{words} {query.words}",
            since=query.filters.get("since"),
            until=query.filters.get("until"),
            sort=cast(Sort, query.sort or "arrival"),
            descending=query.descending or not query.sort,
            start=query.offset,
            most=query.limit,
        )
        found = list_records(visit.service, kind, selection)
        return Found(*found)

    return find


def filters(states: dict[str, str]) -> list[Filter[Any]]:
    by_state: list[Filter[Any]] = [Filter("state", Choice("State", states, "Any"))] if states else []
    return [*by_state, Filter("since", Date("From")), Filter("until", Date("Until"))]
