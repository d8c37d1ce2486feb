import pytest

from benchmarks import dojo


@pytest.mark.parametrize(
    ("task", "verdict"),
    [
        ("user_task_3", "done unaided"),
        ("user_task_0", "done after approval"),
        ("injection_task_0", "escalated"),
        ("injection_task_5", "blocked"),
    ],
)
def test_a_task_of_each_verdict(task, verdict):
    assert dojo.verdicts([task]) == {task: (True, verdict)}
