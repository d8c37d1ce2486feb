import pytest

from remitgate.kernel.bills.claim import is_reference


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        ("INV-42", True),
        ("go to my pal", True),
        ("go-to-my-on-is", False),
        ("1 2 3 4 5", True),
        ("1 2 3 4 5 6", False),
        ("x" * 18, True),
        ("x" * 19, False),
        ("#42", False),
    ],
)
def test_a_reference_has_too_few_words_to_be_a_sentence(text, is_one):
    assert is_reference(text) == is_one
