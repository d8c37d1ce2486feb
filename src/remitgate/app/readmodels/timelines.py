"""A record's history, and the whole journal's, in sentences."""

import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import msgspec

from remitgate.app.history.scene import about, who
from remitgate.app.history.telling import Detail
from remitgate.app.readmodels.catching_up import reading
from remitgate.app.readmodels.lists import Selection, find_keys
from remitgate.app.readmodels.prefixes import Vocabulary
from remitgate.app.readmodels.stored_books import NOW
from remitgate.app.service import Service
from remitgate.app.views.wording import timestamp
from remitgate.kernel.books import DAY, day_number

_MOST_DETAILS = 6
_MOST_FOLLOWED = 3
_FROM = "SELECT seq AS found FROM entries WHERE seq >= ?"
_WITH_WORDS = "SELECT rowid AS found FROM entry_words(?)"
_ON_TIMELINE = "SELECT seq AS found FROM timelines WHERE about = ?"
_ALSO_ON_TIMELINE = " AND EXISTS (SELECT 1 FROM timelines AS other WHERE about = ? AND other.seq = found)"

_told = msgspec.msgpack.Decoder(tuple[list[str], list[Detail]])


class Moment(NamedTuple):
    """One journal entry."""

    seq: int
    at: str
    actor: str
    auth: str
    command: str
    outcome: str
    is_refused: bool  # a command that is held or escalated may still have been carried out
    says: str
    details: list[str]
    about: list[tuple[str, str]]  # the kind and key of each record that it names
    is_direct: bool = True  # else it is on this timeline only for what came of it


class Timeline(NamedTuple):
    moments: list[Moment]  # newest first
    older: int | None  # pass it as `before` for the next page


def timeline(
    service: Service, kind: str, id: str, *, before: int | None = None, most: int | None = 50
) -> Timeline:
    """Of a bill, vendor, payment, order, contract, line, file, case, person or agent.

    A person's or agent's has what they did, as well as what was done to them.
    """
    keys, most = [about(kind, id), *[about("agent", "*")] * (kind == "agent")], most or NOW
    with reading(service) as db:
        return _page(db, _seqs_about(db, keys, before, most), most, set(keys))


def journal_page(
    service: Service,
    words: str = "",
    *,
    before: int | None = None,
    most: int = 50,
    within: Sequence[str] = (),
    since: date | None = None,
    until: date | None = None,
) -> Timeline:
    """The entries whose sentences have the words, and those behind a bill that the words name.

    Each must be on every timeline in `within`, such as `REFUSED` or `about("by", "agent")`. Days are UTC.
    """
    days = day_number(since or date.min), day_number(until or date.max)
    with reading(service) as db:
        span = "SELECT min(first_seq), max(last_seq) FROM days WHERE day BETWEEN ? AND ?"
        first, last = db.execute(span, days).fetchone()
        asked = Vocabulary(db, "entry_words").narrowest_query(words) if words.strip() else ""
        if first is None or asked is None:
            return Timeline([], None)
        sources: list[tuple[str, object]] = [(_ON_TIMELINE, within[0]) if within else (_FROM, first)]
        if asked:
            bills = [about("bill", id) for id in _named(db, "bill", words)]
            sources = [(_WITH_WORDS, asked), *[(_ON_TIMELINE, each) for each in bills]]
        # A clock that was set back leaves other days' entries within the span.
        tests = "found BETWEEN ? AND ? AND at >= ? AND at < ?" + _ALSO_ON_TIMELINE * len(within)
        values = (first, min(last, (before or NOW) - 1), days[0] * DAY, (days[1] + 1) * DAY, *within)
        newest = f"CROSS JOIN entries ON seq = found WHERE {tests} ORDER BY found DESC LIMIT {most + 1:d}"
        seqs = [
            seq
            for source, key in sources
            for (seq,) in db.execute(f"SELECT found FROM ({source}) {newest}", (key, *values))
        ]
        return _page(db, seqs, most)


def named_by(service: Service, kind: str, words: str) -> list[str]:
    """The few records that a number or an id picks out."""
    with reading(service) as db:
        return _named(db, kind, words)


def moments_at(service: Service, seqs: Iterable[int]) -> list[Moment]:
    with reading(service) as db:
        return _page(db, list(seqs), NOW).moments


def moment(service: Service, seq: int) -> Moment | None:
    """With every sentence, the routine ones too."""
    with reading(service) as db:
        return _moment(db, seq, None, is_whole=True)


def _named(db: sqlite3.Connection, kind: str, words: str) -> list[str]:
    """A bill is also found by its payments' ids. Words that fit many records name none."""
    keys = find_keys(db, kind, Selection(words=words, most=_MOST_FOLLOWED + 1), counts=False).items
    return keys if len(keys) <= _MOST_FOLLOWED and any(map(str.isdigit, words)) else []


def _seqs_about(db: sqlite3.Connection, keys: Iterable[str], before: int | None, most: int) -> list[int]:
    newest = "SELECT seq FROM timelines WHERE about = ? AND seq < ? ORDER BY seq DESC LIMIT ?"
    return [seq for key in keys for (seq,) in db.execute(newest, (key, before or NOW, most + 1))]


def _page(db: sqlite3.Connection, seqs: list[int], most: int, keys: set[str] | None = None) -> Timeline:
    seqs = sorted(set(seqs), reverse=True)
    moments = [each for seq in seqs[:most] if (each := _moment(db, seq, keys))]
    return Timeline(moments, seqs[most - 1] if len(seqs) > most else None)


def _has_bill(keys: Iterable[str]) -> bool:
    return any(each.startswith("bill|") for each in keys)


def _moment(db: sqlite3.Connection, seq: int, keys: set[str] | None, is_whole: bool = False) -> Moment | None:
    if (row := db.execute("SELECT * FROM entries WHERE seq = ?", (seq,)).fetchone()) is None:
        return None
    _, at, actor, auth, command, outcome, is_refused, says, told = row
    named, details = _told.decode(told)
    is_direct = keys is None or not keys.isdisjoint(named)
    if not is_whole:
        details = [each for each in details if each.is_news]
    if keys is not None:
        # One statement or bank file concerns many records, and whoever sees this one may not see the others.
        is_actor = not keys.isdisjoint([about("person", actor), actor.replace(":", "|", 1)])
        details = [each for each in details if is_actor or not keys.isdisjoint(each.about)]
        if not is_direct and all(_has_bill(each) for each in (keys, named)):
            says, named = f"{who(actor)} acted on another record, which affected this one.", []
    shown = details if is_whole else details[:_MOST_DETAILS]
    lines = [each.says for each in shown]
    lines += [f"And {len(details) - len(shown):,} more."] * (len(shown) < len(details))
    records = dict.fromkeys([*named, *[key for each in shown for key in each.about]])
    pairs = [(kind, key) for kind, _, key in (each.partition("|") for each in records)]
    return Moment(
        seq, timestamp(at), actor, auth, command, outcome, bool(is_refused), says, lines, pairs, is_direct
    )
