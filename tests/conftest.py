import gc
import os
import shutil
import tempfile
import time
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from remitgate.journal.home import Home
from remitgate.kernel.books import DAY
from remitgate.kernel.controls.policies import policy_from_text
from tests.support.certificates import write_certificate
from tests.support.company import open_company
from tests.support.office import Office
from tests.support.postgres import running_postgres
from tests.support.shortcuts import take_shortcuts

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_MEMORY = Path("/dev/shm")
# The long files go first and the short ones last, so that no worker is left alone with one at the end.
_FIRST = (
    "tests/console/test_",
    "tests/accounting/sync/test_tryton",
    "tests/strike",
    "tests/cli",
    "tests/faults",
)
_LAST = ("tests/accounting", "tests/app", "tests/banking", "tests/checker")


def pytest_configure():
    """Temporary files go to memory if it has room. Only the simulated disk of `faults/` loses its power."""
    if "TMPDIR" not in os.environ and _MEMORY.is_dir() and shutil.disk_usage(_MEMORY).free > 2**31:
        tempfile.tempdir = os.environ["TMPDIR"] = str(_MEMORY)
    take_shortcuts()


def pytest_collection():
    gc.disable()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests wait for the disk, servers and the browser."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: (not item.nodeid.startswith(_FIRST), item.nodeid.startswith(_LAST)))


def pytest_collection_finish():
    """The collector would otherwise walk every imported module again and again."""
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()


@pytest.fixture(scope="session", autouse=True)
def _no_public_authorities(tmp_path_factory):
    """Each new HTTP client would take a tenth of a second to load them, and no test leaves this machine."""
    write_certificate(folder := tmp_path_factory.mktemp("authority"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(folder / "cert.pem"))
        yield


@pytest.fixture
def office():
    return Office()


def _live_in(folder, monkeypatch):
    monkeypatch.setenv("REMITGATE_HOME", str(folder / "home"))
    monkeypatch.setenv("REMITGATE_STATE", str(folder / "state"))
    monkeypatch.delenv("REMITGATE_DATABASE", raising=False)


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """No test may touch the real home or checkpoints of whoever runs it."""
    _live_in(tmp_path, monkeypatch)


@pytest.fixture(autouse=True)
def _own_policies():
    """Policies bind their hooks when they are built, so a planted bug would outlive its test in one."""
    policy_from_text.cache_clear()
    yield
    policy_from_text.cache_clear()


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def copy_company(tmp_path_factory):
    """Does what `open_company` does, by copying one that was opened today."""

    @cache
    def opened(_day):
        with pytest.MonkeyPatch.context() as patch:
            _live_in(folder := tmp_path_factory.mktemp("company"), patch)
            open_company(folder)
        return folder

    def copy(folder):
        shutil.copytree(original := opened(time.time() // DAY), folder, dirs_exist_ok=True)
        (checkpoint,) = (folder / "state/checkpoints").glob("*.json")
        checkpoint.write_text(checkpoint.read_text().replace(str(original), str(folder)))

    return copy


@pytest.fixture
def company(tmp_path, _own_folders, copy_company):
    copy_company(tmp_path)
    return Home.from_environment()


@pytest.fixture
def fewer_walks(monkeypatch):
    """They are most of a small repair's time. The war room's deep test takes them all."""
    for module in ("synthesis", "proof"):
        monkeypatch.setattr(f"remitgate.strike.repair.{module}._WALKS", range(1, 41))


@pytest.fixture
def small_bundles(monkeypatch):
    """An audit bundle's search is of one move, and made in this process."""
    monkeypatch.setattr("remitgate.app.accounting.audit_bundle._STRIKE_DEPTH", 1)
    monkeypatch.setattr("remitgate.strike.search.runners._usable_cores", lambda: 1)


@pytest.fixture
def few_scripts(monkeypatch):
    from tests.strike.support import FEW_SCRIPTS

    monkeypatch.setattr("remitgate.strike.moves.scripts.VARIANTS", FEW_SCRIPTS)


@pytest.fixture
def searches_shared(monkeypatch, fewer_walks, few_scripts):
    """Commands search in this process and, as the clock stands still, never make the same search twice."""
    from tests.strike.support import REMEMBERED

    now = int(time.time()) + 60
    monkeypatch.setattr("remitgate.app.service.Service.machine_time", lambda _: now)
    monkeypatch.setattr(
        "remitgate.cli.strike.striking.open_runner", lambda *_: nullcontext(REMEMBERED.runner)
    )
