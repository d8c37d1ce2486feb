import os
import random

import pytest
from immutables import Map

from remitgate.journal.errors import SnapshotDamageError
from remitgate.journal.state import stored_table, tree
from remitgate.journal.state.node_file import HEADER_BYTES, NodeFile
from remitgate.journal.state.stored_table import StoredTable, keys_beginning, read_table, write_table
from remitgate.kernel.engine.table import EMPTY, Ids, among, delist, enlist, listed


@pytest.fixture
def small_nodes(monkeypatch):
    monkeypatch.setattr(tree, "LEAF_BYTES", 120)
    monkeypatch.setattr(tree, "MOST_CHILDREN", 4)


def written(file, table):
    with file.adding() as out:
        return write_table(out, table)


def stored(file, table, value_type=int):
    return read_table(file, written(file, table), value_type)


def numbers(count):
    return Map({f"key {n}": n for n in range(count)})


@pytest.mark.parametrize("seed", range(6))
def test_every_version_behaves_as_a_map_through_writes_and_copies(small_nodes, seed):
    chance, file, table, expected, versions = random.Random(seed), NodeFile.create(None), EMPTY, EMPTY, []
    for round in range(40):
        for _ in range(chance.choice([0, 1, 5, 150])):
            key, value = str(chance.randrange(400)), chance.choice([0, 1, 2**70])
            if chance.random() < (0.2, 0.95)[round // 10 % 2] and expected:
                key = chance.choice(sorted(expected))
                table, expected = table.delete(key), expected.delete(key)
            else:
                table, expected = table.set(key, value), expected.set(key, value)
        versions.append((table, expected))
        file = NodeFile.create(None) if chance.random() < 0.2 else file
        versions.append((table := stored(file, table), expected))
    assert {type(table) for table, _ in versions} >= {StoredTable}
    for table, expected in versions:
        assert (sorted(table.items()), len(table)) == (sorted(expected.items()), len(expected))
        assert all(table.get(key) == expected.get(key) for key in ("", "~", *map(str, range(0, 400, 3))))
        assert None not in table
        for prefix in ("1", "23", "399", "x"):
            assert sorted(keys_beginning(table, prefix)) == sorted(keys_beginning(expected, prefix))


def test_an_index_keeps_few_and_many_ids_through_writes_and_copies(small_nodes):
    chance, file, index, expected = random.Random(1), NodeFile.create(None), EMPTY, {}
    for round in range(60):
        for _ in range(40):
            key, id = chance.choice(["busy", "busy", str(chance.randrange(30))]), str(chance.randrange(70))
            joins = chance.random() < (0.9, 0.1)[round // 15 % 2]
            index = (enlist if joins else delist)(index, key, id)
            (set.add if joins else set.discard)(expected.setdefault(key, set()), id)
        file = NodeFile.create(None) if round % 7 == 0 else file
        index = stored(file, index, Ids)
        assert {key: listed(index, key) for key in index} == {
            key: tuple(sorted(ids)) for key, ids in expected.items() if ids
        }
        assert isinstance(index.get("busy") or (), tuple) == (len(expected["busy"]) <= 32)
        wanted = {*map(str, range(0, 90, 3))}
        assert {*among(index.get("busy") or (), wanted)} == expected["busy"] & wanted


def test_one_more_id_under_a_busy_key_reads_and_writes_a_few_nodes():
    file = NodeFile.create(None)
    index = stored(file, Map(busy=Map({f"B-{n}": True for n in range(30_000)})), Ids)
    before, index = file.size, enlist(index, "busy", "B-x")
    assert (len(index["busy"]), "B-7" in index["busy"], "B-y" in index["busy"]) == (30_001, True, False)
    written(file, index)
    assert before > 300_000
    assert max(file.size - before, file.cached_bytes) < 20_000


def test_reading_all_of_a_table_keeps_little_of_it(monkeypatch):
    monkeypatch.setattr(tree, "CACHE_BYTES", 20_000)
    file = NodeFile.create(None)
    table = stored(file, numbers(10_000))
    assert all(table[f"key {n}"] == n for n in range(10_000))
    assert len(file.cache) < 15
    assert len(table.written.remembered) <= stored_table.MOST_REMEMBERED


def test_no_changed_byte_gives_a_wrong_record_or_hides_one(small_nodes):
    file, expected = NodeFile.create(None), numbers(60)
    root = written(file, expected)
    for place in range(HEADER_BYTES, file.size, 5):
        byte = os.pread(file._handle, 1, place)
        os.pwrite(file._handle, bytes([byte[0] ^ 1]), place)
        file.cache.clear()
        with pytest.raises(SnapshotDamageError):
            assert all(read_table(file, root, int).get(key) == value for key, value in expected.items())
        os.pwrite(file._handle, byte, place)
    assert dict(read_table(file, root, int).items()) == dict(expected)
