"""How text becomes index terms, and what a person types becomes a query over them.

Both sides lose case, accents, punctuation and leading zeros, so `FO-02211`, `fo 2211` and `FO2211` meet.
A term that begins with 0 is a whole identifier, date or amount: no word or number does.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

MAX_QUERY_LENGTH = 200
_MOST_TERMS = 24
_SHORTEST_PREFIX = 3

_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "þ": "th", "ı": "i"}
)
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_RUNS = re.compile(r"[^\W\d_]+|\d+")
_EDGES = re.compile(r"^[\W_]+|[\W_]+$")
_RECORD_ID = re.compile(r"[a-z]-[0-9a-f]{16}|[0-9a-f]{64}")
_WRITTEN_AMOUNT = re.compile(r"(\d{1,3}(?:,\d{3})*|\d+)(?:\.(\d{1,4}))?")
_TYPED_AMOUNT = re.compile(r"(\d{1,3}(?:([.,'’])\d{3})(?:\2\d{3})*|\d+)(?:[.,](\d{1,4}))?")
_SPACED_AMOUNT = re.compile(r"(?<![\w.,-])\d{1,3}(?: \d{3})+[.,]\d{2}(?!\d)")
_SPACED_IBAN = re.compile(r"\b[a-z]{2}\d\d(?: [a-z\d]{4}){2,7}(?: \d{1,3}\b)?")
_CURRENCY_JOINED = re.compile(r"\b([a-z]{3})(?=\d[\d.,']*[.,]\d\d\b)|(?<=[.,]\d\d)([a-z]{3})\b")
_TYPED_DATE = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d{4})")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold().translate(_UNDECOMPOSED))
    return "".join([each for each in decomposed if not unicodedata.combining(each)]).casefold()


def terms(*texts: str | None) -> set[str]:
    found: set[str] = set()
    for text in texts:
        found.update(*map(_chunk_terms, text.split() if text else ()))
    return found


@lru_cache(maxsize=4096)
def name_terms(name: str | None) -> frozenset[str]:
    """Also with neighbours joined, as `devries` for De Vries."""
    words = (name or "").split()
    return frozenset(terms(name, *map("".join, pairwise(words)), "".join(words)))


def tag(name: str) -> str:
    """A term that only the code asks for."""
    return f"000{name}"


def query(typed: str, *tags: str) -> str | None:
    """For FTS5: every word must fit, in any of its readings. None if nothing can be looked for."""
    text = " ".join(unicodedata.normalize("NFKC", typed[:MAX_QUERY_LENGTH]).casefold().split())
    whole = _any(_joined(text)) if " " in text else ""
    for pattern in (_SPACED_IBAN, _SPACED_AMOUNT):
        text = pattern.sub(lambda found: found[0].replace(" ", ""), text)
    chunks = _CURRENCY_JOINED.sub(r" \1\2 ", text).split()[:_MOST_TERMS]
    if not (each := " AND ".join(filter(None, [_any(_readings(chunk)) for chunk in chunks]))):
        return None
    return " AND ".join([_any([f"({each})", whole]), *[_exactly(tag(name)) for name in tags]])


def number_query(typed: str, *tags: str) -> str | None:
    """For what is typed like one document's number. `query` would let `F-1` fit F-4 of the 1st of March."""
    joined = "".join(_RUNS.findall(fold(typed[:MAX_QUERY_LENGTH])))
    if len(typed.split()) > 1 or not joined or joined.isalpha() or joined.isdigit():
        return None
    return " AND ".join([*_joined(joined), *[_exactly(tag(name)) for name in tags]])


def _spellings(chunk: str) -> set[str]:
    composed = chunk if chunk.isascii() else unicodedata.normalize("NFC", chunk.casefold())
    return {_EDGES.sub("", fold(each)) for each in (composed, composed.translate(_SPELLED_OUT))}


@lru_cache(maxsize=16_384)
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    found: list[str] = []
    for text in _spellings(chunk):
        if _RECORD_ID.fullmatch(text):
            found.append(f"0{text.replace('-', '')}")
        elif (amount := _WRITTEN_AMOUNT.fullmatch(text)) and not text.isdigit():
            whole = amount[1].replace(",", "")
            found += [_number(whole), _amount(whole, amount[2] or ""), f"0{whole}{amount[2] or ''}"]
        elif runs := _RUNS.findall(text):
            found += map(_number, runs)
            if (joined := "".join(runs)).isalpha():
                found.append(joined)
            elif len(runs) > 1 or len(joined) > 8:
                found.append(f"0{joined}")
                found += [_number(joined[-4:])] * (len(joined) > 14)  # as an account is often known
    return tuple(found)


def _readings(chunk: str) -> Iterator[str]:
    for text in sorted(_spellings(chunk)):
        runs = _RUNS.findall(text)[:_MOST_TERMS]
        if (amount := _TYPED_AMOUNT.fullmatch(text)) and not text.isdigit():
            whole, fraction = re.sub(r"\D", "", amount[1]), amount[3] or ""
            yield _exactly(_amount(whole, fraction))
            if not fraction:  # 7.623 is thousands, or an amount with three decimals
                yield _exactly(_number(whole))
                yield _exactly(_amount(runs[0], runs[1])) if len(runs) == 2 else ""
            if len(runs[0]) > 3 and "." in text:  # 2026.0042 is a number
                yield _exactly(f"0{''.join(runs)}")
        elif day := _TYPED_DATE.fullmatch(text):
            yield from map(_exactly, _days(*map(int, day.groups())))
            yield from _joined(text)
        elif runs:
            # One word has no brackets, so that it is not looked for again as the same word joined.
            yield f"({' AND '.join(map(_word, runs))})" if runs[1:] else _word(runs[0])
            yield from _joined(text)


def _joined(text: str) -> Iterator[str]:
    if (joined := "".join(_RUNS.findall(fold(text)))).isalpha():
        yield _word(joined)
    elif joined.isdigit():
        yield from map(_exactly, (_number(joined), f"0{joined}"))
    elif joined:
        yield _exactly(f"0{joined}") + "*" * (len(joined) > 4)


def _days(first: int, second: int, year: int) -> Iterator[str]:
    for month, day in {(first, second), (second, first)}:
        if 1 <= month <= 12 and 1 <= day <= 31:
            yield f"0{year:04}{month:02}{day:02}"


def _number(run: str) -> str:
    return run.lstrip("0") or "0"


def _amount(whole: str, fraction: str) -> str:
    return f"0{_number(whole)}point{fraction.rstrip('0')}"


def _word(run: str) -> str:
    return _exactly(_number(run)) + "*" * (
        run.isalpha() and (len(run) >= _SHORTEST_PREFIX or not run.isascii())
    )


def _exactly(term: str) -> str:
    """Terms hold only letters and digits, so nothing typed becomes an operator."""
    return f'"{term}"'


def _any(queries: Iterable[str]) -> str:
    return f"({found})" if (found := " OR ".join(dict.fromkeys(filter(None, queries)))) else ""
