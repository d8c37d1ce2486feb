"""The journal's contract: a test here that uses `company` runs on both stores."""

import pytest

from remitgate.journal.home import Home
from tests.support.company import open_company


@pytest.fixture(params=["sqlite", "postgresql"])
def company(request, tmp_path, monkeypatch, _own_folders, copy_company):
    if request.param == "sqlite":
        copy_company(tmp_path)
    else:
        with monkeypatch.context() as patch:
            patch.setenv("REMITGATE_DATABASE", request.getfixturevalue("postgres").new_database())
            open_company(tmp_path)
    return Home.from_environment()
