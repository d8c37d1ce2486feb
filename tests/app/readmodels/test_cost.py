"""A page of a list takes SQLite about as many steps in a long history as in a short one."""

import sqlite3
from contextlib import closing, nullcontext

import pytest

from remitgate.app.readmodels import database, lists
from remitgate.app.readmodels.lists import Selection, find_keys, keys_after


def bills(count):
    """Half are one vendor's, ten another's, and each twentieth of the first hundred is rejected."""
    for n in range(count):
        vendor = "huge" if n % 2 else "few" if n < 20 else f"other {n // 50}"
        yield f"B-{n * 7919 % count:05}", "rejected" if n < 100 and n % 20 == 0 else "paid", vendor, n


@pytest.fixture
def asked(monkeypatch):
    def answer_and_steps(count, question):
        with closing(sqlite3.connect(":memory:")) as db:
            database.start_afresh(db)
            db.executemany(
                "INSERT INTO records (kind, key, status, vendor, day) VALUES ('bill', ?,?,?,?)", bills(count)
            )
            for vendor in ("vendor", "''"):
                db.execute(
                    f"INSERT INTO counts SELECT kind, {vendor}, status, count(*) FROM records GROUP BY 2, 3"
                )
            monkeypatch.setattr(lists, "reading", lambda _: nullcontext(db))
            steps = []
            db.set_progress_handler(lambda: steps.append(1), 1)
            return question(db), len(steps)

    return answer_and_steps


@pytest.mark.parametrize("vendor", ["few", "huge", None])
@pytest.mark.parametrize("sort", ["arrival", "day"])
def test_a_page_of_a_vendors_bills(asked, vendor, sort):
    (_, few), (found, many) = (
        asked(count, lambda db: find_keys(db, "bill", Selection(vendor=vendor, sort=sort, most=5)))
        for count in (300, 3000)
    )
    assert found.items == [key for key, _, own, _ in bills(3000) if vendor in (None, own)][:-6:-1]
    assert many < 1.5 * few


@pytest.mark.parametrize("vendor", ["few", "huge", None])
@pytest.mark.parametrize("status", ["rejected", "paid", None])
def test_a_page_after_a_cursor(asked, vendor, status):
    (_, few), (found, many) = (
        asked(count, lambda _: keys_after(None, "bill", "B-00007", 5, vendor=vendor, status=status))
        for count in (300, 3000)
    )
    fitting = [key for key, state, own, _ in bills(3000) if vendor in (None, own) and status in (None, state)]
    assert found == sorted(key for key in fitting if key > "B-00007")[:5]
    assert many < 1.5 * few
