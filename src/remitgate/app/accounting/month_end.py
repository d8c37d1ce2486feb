"""The whole ledger by posting date, from the journal itself: what is exported must not rest on a cache."""

import sys
from collections.abc import Iterator
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from remitgate.app.readmodels.ledger_rows import posting_date
from remitgate.app.service import Service
from remitgate.journal.chain import Head
from remitgate.journal.entries import decode_entry
from remitgate.journal.snapshots import State
from remitgate.kernel import events as ev
from remitgate.kernel.accounting.ledger import Posting, postings
from remitgate.kernel.appliers import apply
from remitgate.kernel.books import DAY, date_of
from remitgate.kernel.engine.table import EMPTY


class Dated(NamedTuple):
    seq: int
    day: date
    event: ev.Event
    lines: list[Posting]  # they sum to zero in each currency


def dated_postings(service: Service, seqs: range = range(sys.maxsize)) -> Iterator[Dated]:
    """Of those entries. Books that outgrow memory go to a scratch file."""
    state = State()
    with service.journal.store.transaction(write=False) as log:
        for row in takewhile(lambda each: each.seq < seqs.stop, log.rows_after(0)):
            books, entry = state.books, decode_entry(row.seq, row.body)
            today = date_of(entry.time // DAY)
            for event in entry.events:
                if row.seq in seqs and (lines := postings(books, event)):
                    yield Dated(row.seq, posting_date(books, event, today), event, lines)
                books = apply(books, event)
            state = state.after(row.body, Head(row.seq, row.hash), books, EMPTY).within_memory(None)
