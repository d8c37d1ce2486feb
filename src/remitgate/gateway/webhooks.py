"""Signed webhooks, as in the Standard Webhooks scheme. The journal is their queue, so none is lost."""

import asyncio
import base64
import hmac
import time
from typing import Any

import httpx2
import msgspec
from filelock import FileLock, Timeout

from remitgate.desk.desk import Desk
from remitgate.desk.history import entry_view
from remitgate.desk.settings import Webhook, secret
from remitgate.journal.entries import Entry
from remitgate.journal.files import write_atomically
from remitgate.kernel import events as ev
from remitgate.kernel.errors import InputError, RemitgateError

_ENTRIES_PER_DELIVERY = 200
_CHECKPOINT_SECONDS = 60
_TIMEOUT_SECONDS = 10
_SHORTEST_SECRET = 24


class _Cursor(msgspec.Struct):
    decisions: int
    checkpoint: int = 0


class Deliveries:
    """At least once, and in order. Of several processes, the one that holds the lock delivers."""

    def __init__(self, name: str, hook: Webhook, desk: Desk) -> None:
        self.name = name
        self._hook = hook
        self._desk = desk
        self._secret = _secret_of(name, hook)
        self._path = desk.home.folder / "webhooks" / f"{name}.json"
        self._lock = FileLock(self._path.with_suffix(".lock"), blocking=False)
        self._next_checkpoint = 0.0
        self._caught_up_to = -1
        if not self._path.exists():
            self._save(_Cursor(desk.journal.head.seq))

    async def work(self) -> None:
        head = self._desk.journal.head.seq
        if head == self._caught_up_to:
            return
        try:
            self._lock.acquire()
        except Timeout:
            return
        try:
            cursor = msgspec.json.decode(self._path.read_bytes(), type=_Cursor)
            async with httpx2.AsyncClient(timeout=_TIMEOUT_SECONDS) as http:
                if "decisions" in self._hook.events:
                    await self._decisions(http, cursor, head)
                if "checkpoint" in self._hook.events:
                    await self._checkpoint(http, cursor)
            if "checkpoint" not in self._hook.events or cursor.checkpoint >= head:
                self._caught_up_to = head
        finally:
            self._lock.release()

    async def _decisions(self, http: httpx2.AsyncClient, cursor: _Cursor, head: int) -> None:
        read = self._desk.journal.entries_after
        while cursor.decisions < head and (
            entries := await asyncio.to_thread(read, cursor.decisions, _ENTRIES_PER_DELIVERY)
        ):
            await self._post(
                http, "decisions", f"{entries[0].seq}-{entries[-1].seq}", [*map(_decision, entries)]
            )
            cursor.decisions = entries[-1].seq
            await asyncio.to_thread(self._save, cursor)

    async def _checkpoint(self, http: httpx2.AsyncClient, cursor: _Cursor) -> None:
        newest = self._desk.home.checkpoints.read(self._desk.books.company.id)
        if newest and newest.seq != cursor.checkpoint and time.monotonic() >= self._next_checkpoint:
            await self._post(http, "checkpoint", str(newest.seq), msgspec.structs.replace(newest, home=""))
            cursor.checkpoint, self._next_checkpoint = newest.seq, time.monotonic() + _CHECKPOINT_SECONDS
            await asyncio.to_thread(self._save, cursor)

    async def _post(self, http: httpx2.AsyncClient, kind: str, which: str, data: object) -> None:
        company = self._desk.books.company.id
        id, now = f"{company}-{kind}-{which}", str(int(time.time()))
        body = msgspec.json.encode({"type": kind, "company": company, "data": data})
        signature = base64.b64encode(hmac.digest(self._secret, f"{id}.{now}.".encode() + body, "sha256"))
        headers = {
            "content-type": "application/json",
            "webhook-id": id,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{signature.decode()}",
        }
        async with http.stream("POST", self._hook.url, content=body, headers=headers) as response:
            if not response.is_success:
                raise RemitgateError(f"The webhook {self.name} answered {response.status_code}.")

    def _save(self, cursor: _Cursor) -> None:
        write_atomically(self._path, [msgspec.json.encode(cursor)])


def _decision(entry: Entry) -> dict[str, Any]:
    """With the new state of each request that it moved: a receipt or an approval can free a payment."""
    states: dict[str, str] = {}
    for event in entry.events:
        match event:
            case ev.PaymentRequested(payment=request) | ev.PaymentReserved(payment=request):
                states[request.id] = request.state
            case ev.PaymentMoved(payment=id, state=state):
                states[id] = state
            case ev.ProposalSet(proposal=proposal):
                states[proposal.id] = proposal.state
    view = entry_view(entry)
    return {key: view[key] for key in ("seq", "at", "actor", "command", "outcome", "findings")} | {
        "subject": entry.subject,
        "states": states,
    }


def _secret_of(name: str, hook: Webhook) -> bytes:
    text = secret(hook.secret_env, f"The webhook {name}")
    try:
        raw = base64.b64decode(text.removeprefix("whsec_"), validate=True)
    except ValueError:
        raw = b""
    if len(raw) < _SHORTEST_SECRET:
        raise InputError(
            f"{hook.secret_env} must hold {_SHORTEST_SECRET} or more random bytes in base64. "
            "`openssl rand -base64 32` makes such a secret."
        )
    return raw
