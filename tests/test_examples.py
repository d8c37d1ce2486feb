import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (
            "hidden_instructions",
            ["the attacker", "765432: deny", "payee_planted", "hidden_text", "to acme: allow"],
        ),
        ("langgraph_approval", ["needs a person's click", "Still paused: True", "the payment is settled"]),
    ],
)
def test_an_example_tells_its_story(name, shown):
    script = Path(__file__).parents[1] / "examples" / f"{name}.py"
    printed = subprocess.run([sys.executable, script], check=True, stdout=subprocess.PIPE, text=True).stdout
    assert [each for each in shown if each not in printed] == [], printed
