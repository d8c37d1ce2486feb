"""An accounting system that goes down, and loses its answers to what it has stored."""

from collections import Counter, defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from remitgate.accounting.sync import records
from remitgate.accounting.sync.connector import TryLaterError
from tests.app.accounting.sync.memory_ledger import MemoryLedger


class CrashError(Exception):
    pass


class SimulatedLedger(MemoryLedger):
    def __init__(self, happens: Callable[[str, float], bool]) -> None:
        super().__init__()
        self._happens = happens
        self._paid: defaultdict[str, list[str]] = defaultdict(list)  # so that a sync is not quadratic
        self.around_create = self._unreliably

    def doubled(self) -> int:
        keys = Counter(each.key for each in self.made.values() if each.key)
        return keys.total() - len(keys)

    def void_payment(self, key: str) -> None:
        self.made = {id: each for id, each in self.made.items() if each.key != key}

    def lists(self) -> records.Lists:
        return replace(super().lists(), tax_codes=())

    def of_kind(self, kind: type) -> list[object]:
        return [] if kind is records.NewCreditUse else super().of_kind(kind)

    def payments(self, bill: records.Bill) -> list[records.Payment]:
        return [
            records.Payment(id, each.day, dict(each.shares)[bill.id], each.key or None, each.account)
            for id in self._paid[bill.id]
            if (each := self.made.get(id))
        ]

    def _store(self, record: object) -> str:
        id = super()._store(record)
        for bill, _ in getattr(record, "shares", ()):
            self._paid[bill].append(id)
        return id

    def _unreliably(self, create: Callable[[], str]) -> str:
        id = create()
        if self._happens("answers that the ledger lost", 0.1):
            raise TryLaterError("It timed out.")
        if self._happens("crashes while syncing", 0.05):
            raise CrashError
        return id
