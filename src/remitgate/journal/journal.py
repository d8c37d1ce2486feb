"""The journal: appends decisions, and keeps the books level with the log."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from remitgate.journal.chain import Head, StoredRow, follow, key_set_by, next_hash, signed_message
from remitgate.journal.checking import Checked, check_entry, facts_after
from remitgate.journal.entries import Entry, decode_entry, encode_entry
from remitgate.journal.errors import DamageError, JournalError, SnapshotDamageError
from remitgate.journal.home import Home
from remitgate.journal.snapshots import State, publish, read_snapshot, write_state
from remitgate.journal.state.tree import larger_cache
from remitgate.journal.storage.checkpoints import Checkpoint
from remitgate.journal.storage.files import make_folder
from remitgate.journal.storage.store import Log, Store
from remitgate.kernel.appliers import apply
from remitgate.kernel.books import Books
from remitgate.kernel.commands import Command
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.engine.table import EMPTY, Table
from remitgate.kernel.errors import InputError
from remitgate.kernel.events import GapSet

# In bytes of entries. A command replays the first amount in less time than saving takes. A server saves
# after the second, which is little enough not to hold up its next decision for long.
_SAVE_ON_CLOSING, _SAVE_WHILE_RUNNING = 2**16, 2**20
_ROWS_PER_INSERT = 2000
# The kernel and the checker are each a quarter faster for not taking turns at every entry.
_MOST_UNCHECKED = 100


class Writer:
    """Appends within one transaction. `gap` says why the journal is not level with its checkpoint."""

    def __init__(self, home: Home, log: Log, state: State, gap: str | None) -> None:
        self.gap = gap
        self.signed: Checkpoint | None = None
        self._home = home
        self._log = log
        self._rows: list[StoredRow] = []
        self._state = state  # its facts are those before the unchecked entries
        self._unchecked: list[bytes] = []
        self._last_check: tuple[bytes, Checked] | None = None

    @property
    def head(self) -> Head:
        return self._state.head

    @property
    def books(self) -> Books:
        return self._state.books

    @property
    def facts(self) -> Table[str]:
        """The second checker's, once it has read every entry so far."""
        return self._checked_state().facts

    def check(self, command: Command, decision: Decision) -> Checked:
        """What the second checker would make of this as the next entry."""
        return self._check(encode_entry(self.head.seq + 1, command, decision))

    def append(self, command: Command, decision: Decision) -> None:
        """An allowed act is left out only if neither the kernel nor the checker makes anything of it.

        So a kernel that wrongly ignores an act, such as a block, cannot keep it from the checker.
        """
        before, written = self.head, self._state.written
        if written is not None:
            # A control that meets damage only reports that it failed, which would void approvals for good.
            written.file.require_sound()
        seq = before.seq + 1
        body = encode_entry(seq, command, decision)
        if decision.allowed and not decision.events and self._check(body).facts is self.facts:
            return
        if len(self._rows) >= _ROWS_PER_INSERT:
            self._log.append(self._rows)
            self._rows = []
        hash, new_key = next_hash(before.hash, body), key_set_by(decision.events)
        self._advance(body, Head(seq, hash, new_key or before.public_key), decision.books)
        self._rows.append(StoredRow(seq, body, hash, None))
        if new_key is not None:
            self._sign(before.public_key or new_key)
        if self.gap and GapSet(open=True) in decision.events:
            self.gap = None

    def finish(self) -> State:
        state = self._checked_state()
        if self._rows:
            if self._rows[-1].signature is None:
                self._sign(self.head.public_key)
            self._log.append(self._rows)
        return state

    def _advance(self, body: bytes, head: Head, books: Books) -> None:
        if self._last_check is not None and self._last_check[0] == body:
            self._state = self._state.after(body, head, books, self._last_check[1].facts)
        else:
            self._state = self._state.after(body, head, books, self._state.facts)
            self._unchecked.append(body)
        if self._state.is_full or len(self._unchecked) >= _MOST_UNCHECKED:
            self._state = self._checked_state().within_memory(self._home.writable_snapshot)

    def _checked_state(self) -> State:
        if self._unchecked:
            self._state = self._state._replace(facts=facts_after(self._state.facts, self._unchecked))
            self._unchecked = []
        return self._state

    def _check(self, body: bytes) -> Checked:
        """A body holds its own number, so the same body is checked against the same facts."""
        if self._last_check is None or self._last_check[0] != body:
            self._last_check = body, check_entry(self.facts, body)
        return self._last_check[1]

    def _sign(self, key: str) -> None:
        seq, hash, _ = self.head
        signature = self._home.keyring.sign(key, signed_message(seq, hash))
        self._rows[-1] = self._rows[-1]._replace(signature=signature)
        self.signed = Checkpoint(
            self.books.company.id, ascii(str(self._home.folder)), seq, hash, key, signature
        )


class Journal:
    def __init__(self, home: Home, *, create: bool = False) -> None:
        self.home = home
        if create:
            make_folder(home.folder)
        elif not home.has_journal():
            raise missing_journal(home)
        self.store = Store(home.database_address())
        if create:
            self.store.create()
        self.state = read_snapshot(home.snapshot, home.keyring) or State()

    @property
    def head(self) -> Head:
        return self.state.head

    @property
    def books(self) -> Books:
        return self.state.books

    @property
    def facts(self) -> Table[str]:
        """The second checker's."""
        return self.state.facts

    @property
    def is_read_only(self) -> bool:
        """Also where PostgreSQL would take an entry, since its documents and checkpoint must follow it."""
        return self.store.is_read_only or self.home.writable_snapshot is None

    def require_writable(self) -> None:
        if self.is_read_only:
            raise JournalError("The home is read-only. It can be listed and verified, but not changed.")

    def refresh(self) -> Books:
        with self.store.transaction(write=False) as log:
            self._catch_up(log)
        return self.books

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """All entries or none. They are signed, durable and checkpointed before this returns."""
        self.require_writable()
        with self.store.transaction(write=True) as log:
            self._catch_up(log)
            checkpoint = self.home.checkpoints.read(self.books.company.id) if self.head.seq else None
            gap = gap_between(log, self.head, checkpoint) if self.head.seq else None
            writer = Writer(self.home, log, self.state, gap)
            with larger_cache(self.state.written.file) if self.state.written else nullcontext():
                yield writer
                state = writer.finish()
        self.state = state
        # An unreported gap keeps the old checkpoint, which is the only evidence of it.
        if writer.signed is not None and writer.gap is None:
            self.home.checkpoints.advance(writer.signed, replacing=checkpoint if gap else None)
        self.save_snapshot(_SAVE_WHILE_RUNNING)

    def entries(self, mentioning: str | None = None) -> Iterator[Entry]:
        """For history and other projections. It proves nothing: `verify` does."""
        with self.store.transaction(write=False) as log:
            for row in log.rows_after(0) if mentioning is None else log.rows_mentioning(mentioning):
                yield decode_entry(row.seq, row.body)

    def entries_at(self, seqs: Iterable[int]) -> list[Entry]:
        with self.store.transaction(write=False) as log:
            return [decode_entry(row.seq, row.body) for row in log.rows_at(seqs)]

    def entries_after(self, seq: int, most: int) -> list[Entry]:
        with self.store.transaction(write=False) as log:
            return [decode_entry(row.seq, row.body) for row in log.rows_after(seq, most)]

    def newest_entries(self, seqs: range, most: int | None, *needles: str) -> list[Entry]:
        with self.store.transaction(write=False) as log:
            return [decode_entry(row.seq, row.body) for row in log.newest_rows(seqs, most, needles)]

    def close(self) -> None:
        self.save_snapshot(compacts=True)
        self.store.close()

    @property
    def has_wasteful_snapshot(self) -> bool:
        return self.state.written is not None and self.state.written.is_wasteful

    def save_snapshot(self, if_behind_by: int = _SAVE_ON_CLOSING, *, compacts: bool = False) -> None:
        """Saving takes as long as the changes are many. Compacting, when it is due, copies everything."""
        state, path, keyring = self.state, self.home.writable_snapshot, self.home.keyring
        written, afresh = state.written, compacts and self.has_wasteful_snapshot
        has_new_key = written is not None and written.contents.head.public_key != state.head.public_key
        is_due = afresh or has_new_key or state.unpublished >= if_behind_by
        if not is_due or path is None or not keyring.holds(state.head.public_key):
            return
        is_removed = written is not None and written.file.is_removed
        if state.is_damaged or (is_removed and path.exists()):
            return  # catching up moves on from that file
        # A cache that cannot be written costs time later, and nothing else.
        try:
            self.state = publish(write_state(state, path, afresh=afresh or is_removed), keyring)
        except (OSError, SnapshotDamageError):
            self.state = state._replace(unpublished=0)

    def _catch_up(self, log: Log) -> None:
        try:
            self.state = self._follow(log, self._starting_point(log))
        except SnapshotDamageError:
            self.state = self._follow(log, State())

    def _starting_point(self, log: Log) -> State:
        """The first that is sound and on this journal: a snapshot that replaced ours, ours, or nothing."""
        home, own = self.home, self.state
        is_replaced = own.written is not None and own.written.file.is_removed
        for each in (read_snapshot(home.snapshot, home.keyring) if is_replaced else None, own):
            if each and not each.is_damaged and log.hash_at(each.head.seq) == each.head.hash:
                return each
        return State()

    def _follow(self, log: Log, state: State) -> State:
        for link in follow(state.head, log.rows_after(state.head.seq)):
            books, facts = replay(state.books, link.entry), check_entry(state.facts, link.body).facts
            state = state.after(link.body, link.head, books, facts).within_memory(self.home.writable_snapshot)
        return state


def replay(books: Books, entry: Entry) -> Books:
    try:
        for event in entry.events:
            books = apply(books, event)
    except (KeyError, AssertionError) as error:
        raise DamageError(entry.seq, "refers to a record that no earlier entry made") from error
    return books


def books_after(state: State, row: StoredRow, entry: Entry) -> State:
    """For a reader's own replay. It has no checker, and books that outgrow memory go to a scratch file."""
    books = replay(state.books, entry)
    return state.after(row.body, Head(row.seq, row.hash), books, EMPTY).within_memory(None)


def gap_between(log: Log, head: Head, checkpoint: Checkpoint | None) -> str | None:
    if checkpoint is None:
        return "no checkpoint vouches for its end, as after a move or a restore to another machine"
    if checkpoint.seq > head.seq:
        return f"entry {head.seq + 1} is missing: it ends at {head.seq}, and had reached {checkpoint.seq}"
    if log.hash_at(checkpoint.seq) != checkpoint.hash:
        return f"entry {checkpoint.seq} is not the one that was checkpointed ({checkpoint.hash})"
    return None


def missing_journal(home: Home) -> Exception:
    if home.restore_marker.exists():
        return InputError(f"A restore into {home.folder} has not finished. If it has stopped, run it again.")
    if home.keyring.is_empty():
        return InputError(f"There is no company in {home.folder}. Create one with `remitgate init`.")
    return DamageError(None, f"in {home.folder} has been deleted or emptied: entry 1 is missing")
