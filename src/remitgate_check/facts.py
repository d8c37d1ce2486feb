"""Acts, and the facts that they establish: JSON records in any table of strings."""

import json
import re
import unicodedata
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

# Raise it when the same acts would give other facts, so that stored ones are worked out anew.
FACTS_VERSION = 3
DAY = 86_400
Json = dict[str, Any]
Use = tuple[str, str, int]  # what is used up (a bill, order, period, deposit or budget), by what, how much
_WHOLE_UNITS = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"
_DECIMALS = {0: _WHOLE_UNITS, 3: "BHD IQD JOD KWD LYD OMR TND", 4: "CLF UYW"}
_MOST_INLINE = 32
_read, _write = (
    json.JSONDecoder().raw_decode,
    json.JSONEncoder(check_circular=False, separators=(",", ":")).encode,
)


class Act(NamedTuple):
    """All that is read of a journal entry."""

    seq: int
    format: int
    time: int
    label: str | None  # the id of what the act made or concerns
    fields: Json  # its type, its actor, and what the actor supplied

    @property
    def by(self) -> str:
        actor = self.fields["actor"]
        return f"{actor['name']}" if actor["kind"] == "person" else f"{actor['kind']}:{actor['name']}"


def act_of(entry: Json) -> Act:
    time = max(entry.get("corrected_at") or entry["at"], entry["command"]["at"])
    return Act(entry["seq"], entry["v"], time, entry.get("subject"), entry["command"])


class Table(Protocol):
    def get(self, key: str, /) -> str | None: ...
    def __setitem__(self, key: str, value: str, /) -> None: ...


class Facts:
    """No record grows with history: past `_MOST_INLINE`, what it lists goes into records of its own."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._open: dict[str, tuple[Json, str]] = {}  # each with the text that it was read from

    def get(self, kind: str, id: object = "") -> Json:
        """The record, or an empty one. Changes to it are saved when the act has been read."""
        if (opened := self._open.get(key := f"{kind}|{id}")) is None:
            text = self._table.get(key)
            opened = self._open[key] = (_read(text)[0], text) if text else ({}, "{}")
        return opened[0]

    def save(self, seq: int, api_key: str | None = None) -> None:
        """A record lists the acts that changed it, and their keys, which is what an extract must hold."""
        for key, (record, text) in self._open.items():
            if record == _as_it_was(text):
                continue
            if not key.startswith(("used|", "name|")):
                if len(record.setdefault("acts", [])) >= _MOST_INLINE:
                    record["pages"] = record.get("pages", 0) + 1
                    self._table[f"acts|{key}|{record['pages']}"] = _write({"acts": record.pop("acts")})
                add(record, "acts", seq)
                if api_key and key != "opening|":
                    add(record, "api_keys", api_key)
            self._table[key] = _write(record)
        self._open = {}

    def acts(self, kind: str, id: object = "") -> list[int]:
        record = self.get(kind, id)
        pages = [self.get("acts", f"{kind}|{id}|{n + 1}") for n in range(record.get("pages", 0))]
        return [seq for each in (*pages, record) for seq in each.get("acts", ())]

    def spend(self, spender: Json, uses: list[Use]) -> None:
        spender.setdefault("uses", []).extend(uses)
        for what, by, amount in [use for use in uses if use[2]]:
            used = self.get("used", what)
            used["total"], inline = used.get("total", 0) + amount, used.setdefault("by", {})
            if by in inline or (len(inline) < _MOST_INLINE and "more" not in used):
                if total := inline.pop(by, 0) + amount:
                    inline[by] = total
                continue
            if not (part := self.get("name", ("part", what, by))):
                used["more"] = used.get("more", 0) + 1
                self.get("name", ("user", what, used["more"]))["by"] = by
            part["amount"] = part.get("amount", 0) + amount

    def give_back(self, spender: Json) -> None:
        self.spend({}, [(what, by, -amount) for what, by, amount in spender["uses"]])
        spender["uses"] = []

    def used(self, what: str) -> int:
        return int(self.get("used", what).get("total", 0))

    def used_by(self, what: str, by: str) -> int:
        inline = (used := self.get("used", what)).get("by", {})
        is_apart = "more" in used and by not in inline
        return int(self.get("name", ("part", what, by)).get("amount", 0) if is_apart else inline.get(by, 0))

    def users(self, what: str) -> Iterator[str]:
        yield from (used := self.get("used", what)).get("by", ())
        more = (self.get("name", ("user", what, n + 1))["by"] for n in range(used.get("more", 0)))
        yield from (by for by in more if self.used_by(what, by))

    def is_used_by_another(self, what: str, than: str) -> bool:
        return any(by != than for by in self.users(what))

    def control(self, name: str) -> Json:
        """The policy's settings for a control, or nothing if it is switched off."""
        settings: Json = {"enabled": True, **self.get("policy").get("tables", {}).get(name, {})}
        return settings if settings["enabled"] else {}


@lru_cache(maxsize=256)
def _as_it_was(text: str) -> Json:
    """Only to compare with. Most records that an act reads, such as the policy, it leaves as they are."""
    record: Json = _read(text)[0]
    return record


def add(record: Json, field: str, item: object) -> None:
    if item not in record.setdefault(field, []):
        record[field].append(item)


def major(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-next((n for n, codes in _DECIMALS.items() if currency in codes), 2))


def minor(amount: object, currency: str) -> int:
    return int((Decimal(str(amount)) / major(1, currency)).to_integral_value(ROUND_HALF_UP))


def plain(text: str | None) -> str:
    """Without case, accents and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text or "").casefold())


def quoted(number: str | None) -> str:
    """`INV-0042` and `inv 42` are one number."""
    return "".join(run.lstrip("0") or "0" for run in re.findall(r"[^\W\d_]+|\d+", (number or "").casefold()))
