"""Whether one domain passes for another."""

import re
from contextlib import suppress
from functools import cache

from publicsuffixlist import PublicSuffixList
from rapidfuzz.distance import OSA

from remitgate.intake.visible import fold

_SAME_SHAPES = (("rn", "m"), ("vv", "w"), ("cl", "d"), ("0", "o"), ("1", "l"), ("i", "l"), ("5", "s"))
_LEAST_LETTERS = 5  # shorter names differ by a letter, or lie inside others, by chance
_LETTERS_FOR_TWO_SLIPS = 10


def imitates(domain: str, genuine: str) -> bool:
    """By another ending, letters of like shape, a slip or two, or an added word. Subdomains are genuine."""
    if is_within(domain, genuine):
        return False
    real, shown = _shape(_own_label(genuine)), _shape(_own_label(domain))
    if real == shown or f".{genuine}." in f".{domain}":
        return True
    if len(real) < _LEAST_LETTERS:
        return False
    slips = 1 + (len(real) >= _LETTERS_FOR_TWO_SLIPS)
    return real in _shape(domain) or OSA.distance(real, shown) <= slips


def is_within(domain: str, parent: str) -> bool:
    return f".{domain}".endswith(f".{parent}")


def registered_domain(domain: str) -> str:
    return _suffixes().privatesuffix(domain) or domain


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


def _own_label(domain: str) -> str:
    return registered_domain(domain).partition(".")[0]


def _shape(domain: str) -> str:
    with suppress(UnicodeError):
        domain = domain.encode("ascii").decode("idna")
    shape = re.sub(r"[\W_]", "", fold(domain))
    for letters, like in _SAME_SHAPES:
        shape = shape.replace(letters, like)
    return shape
