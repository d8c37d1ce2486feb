import sqlite3

import pytest

from remitgate.app.readmodels.prefixes import Vocabulary

WORDS = ["supplier", "supply", "supp", "sup", "sur", "東京", "東京都", *[f"0inv{n}" for n in range(60)]]


@pytest.mark.parametrize(
    ("beginning", "is_kept"),
    [
        ("supp", False),
        ("su", False),
        ("東", False),
        ("zzz", False),
        ("b", False),
        ("0inv5", False),
        ("0inv", True),
    ],
)
def test_whole_words_find_what_their_beginning_finds(beginning, is_kept):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE words USING fts5 (text, content='', detail=none, tokenize=ascii)")
    db.executemany(
        "INSERT INTO words (rowid, text) VALUES (?, ?)", [(n, f"all {each}") for n, each in enumerate(WORDS)]
    )
    query = Vocabulary(db, "words").with_whole_words(f'"{beginning}"* AND "all"')
    found = [WORDS[n] for (n,) in db.execute("SELECT rowid FROM words(?) ORDER BY rowid", (query,))]
    assert found == [each for each in WORDS if each.startswith(beginning)]
    assert ("*" in query) == is_kept
