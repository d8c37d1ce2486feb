import pytest

from benchmarks.simulation import Simulation


def missed(folder, seed, days, orders, **parts):
    simulation = Simulation(folder, seed, 0.3, 5, **parts)
    simulation.run(days, orders)
    return [figure.name for figure in simulation.verdict() if not figure.met], simulation.faults


def test_faults_and_restores_pay_nothing_twice_and_the_books_end_at_the_banks_figure(tmp_path):
    failed, faults = missed(tmp_path, 19, 12, 5, syncs=False, restores=True)
    assert failed == []
    assert len(+faults) >= 17 and faults["restores"] and faults["fast clocks"], faults


def test_an_accounting_system_that_loses_answers_ends_level_with_the_books(tmp_path):
    failed, faults = missed(tmp_path, 2, 8, 3, syncs=True, restores=False)
    assert failed == []
    assert faults["answers that the ledger lost"] and faults["crashes while syncing"]


@pytest.mark.deep
def test_restores_with_an_accounting_system_leave_nobody_unpaid(tmp_path):
    failed, faults = missed(tmp_path, 11, 12, 5, syncs=True, restores=True)
    assert failed == []
    assert faults["restores"] and faults["lost payments voided in the ledger"]


@pytest.mark.parametrize(
    ("guard", "harm", "syncs"),
    [
        ("remitgate.kernel.banking.restores._is_in_doubt", "most payments of one invoice at any time", False),
        pytest.param(
            "benchmarks.simulation.SimulatedLedger.find",
            "records twice in the accounting system",
            True,
            marks=pytest.mark.deep,
        ),
    ],
)
def test_a_guard_that_is_taken_away_is_missed(tmp_path, monkeypatch, guard, harm, syncs):
    monkeypatch.setattr(guard, lambda *_: None)
    assert harm in missed(tmp_path, 19, 8, 3, syncs=syncs, restores=not syncs)[0]
