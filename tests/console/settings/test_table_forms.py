import ast
import re
from pathlib import Path

import pytest

from remitgate import accounting
from remitgate.app.views.wording import without_asides
from remitgate.console.pages.settings.table_forms import about_the_file
from remitgate.kernel.errors import InputError
from tests.support.company import open_company, remitgate


def test_a_date_that_can_be_read_two_ways_is_asked_about_without_the_flag(tmp_path):
    open_company(tmp_path)
    (bills := tmp_path / "bills.csv").write_text(
        "vendor_id,invoice_number,invoice_date,total,status\nV1,F-1,01/02/2026,10.00,paid\n"
    )
    says = remitgate("import", "bills", bills, exits=2).err
    assert "Say which (`--dates dmy" in says
    with pytest.raises(InputError) as raised, about_the_file():
        raise InputError(says)
    assert "2026-02-01 or 2026-01-02. Say which." in str(raised.value)


def test_the_readers_name_a_flag_only_in_an_aside():
    """A page has no flags, and drops asides."""
    readers = Path(accounting.__file__).parent
    named = []
    for path in [*readers.glob("imports/**/*.py"), *readers.glob("rates/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call | ast.Assign | ast.Return):
                named += re.findall(r"(?<= )--[a-z-]+", without_asides(ast.unparse(node)))
    assert named == []
