from msgspec.structs import replace

from remitgate.kernel import events as ev
from remitgate.kernel.accounting.sync.records import index_keys
from remitgate.kernel.books import Books
from remitgate.kernel.engine.applier import applies
from remitgate.kernel.engine.table import delist, enlist


@applies(ev.SyncNoted)
def sync_noted(books: Books, event: ev.SyncNoted) -> Books:
    links, index = books.links, books.link_index
    for key, link in event.links:
        old = links.get(key)
        before, after = index_keys(key, old) if old else set(), index_keys(key, link)
        for each in before - after:
            index = delist(index, each, key)
        for each in after - before:
            index = enlist(index, each, key)
        links = links.set(key, link)
    return replace(
        books, links=links, link_index=index, sync=event.sync or books.sync, sync_notes=books.sync_notes + 1
    )
