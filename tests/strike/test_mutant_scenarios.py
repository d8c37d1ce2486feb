"""What `make mutants` records of a test must play again once the test's company is gone."""

import shutil

from benchmarks.support.mutation import witness
from benchmarks.support.mutation.listening import deciding_with
from benchmarks.support.mutation.recording import Recorder
from remitgate.journal.state.stored_table import StoredTable
from tests.support.company import open_service, remitgate, submit


def test_a_company_whose_tables_are_on_disk_is_recorded_whole(company, tmp_path):
    (vendors := tmp_path / "many.csv").write_text(
        "vendor_id,name\n" + "".join(f"W{n},Supplier {n}\n" for n in range(100))
    )
    remitgate("import", "vendors", vendors)
    bill = submit("1", "100.00", "PO-1")
    with open_service() as service:
        service.journal.save_snapshot(if_behind_by=0)
    with open_service() as service:
        assert isinstance(service.books.vendors, StoredTable)
    with deciding_with(recorder := Recorder()):
        remitgate("approve", bill)
    shutil.rmtree(company.state_folder)

    (scenario,) = witness.scenarios_in([recorder.pickled()])
    *_, (refusal, grants) = witness.played(scenario)
    assert (refusal, [amount for key, amount in grants.items() if key[0] == "makes payable"]) == (0, [100_00])
