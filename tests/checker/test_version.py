import ast
import re
from hashlib import sha256
from pathlib import Path

import remitgate_check
from remitgate_check.facts import FACTS_VERSION

FINGERPRINTS = {1: "3219cde67aee63e7", 2: "6f81b8cbb33bfcdc", 3: "f74bdeed3486dfcb"}
NOT_FOLDING = ("__init__", "__main__", "evidence")


def test_the_version_of_the_facts_is_raised_when_the_fold_changes():
    folder = Path(remitgate_check.__file__).parent
    files = sorted(each for each in folder.glob("*.py") if each.stem not in NOT_FOLDING)
    code = [ast.unparse(ast.parse(each.read_text("utf-8"))) for each in files]
    # Python's releases differ in the quotes and brackets that they write.
    fingerprint = sha256(re.sub(r"""[\s'"()\\]""", "", "".join(code)).encode()).hexdigest()[:16]
    assert FINGERPRINTS.get(FACTS_VERSION) == fingerprint, (
        f"Snapshots may hold facts of the old fold. Raise FACTS_VERSION, and record {fingerprint} for it."
    )
