import pytest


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
    from benchmarks import dojo  # here, since it takes seconds and every worker collects this file

    assert dojo.verdicts([task]) == {task: (True, verdict)}
