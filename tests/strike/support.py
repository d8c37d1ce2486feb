from functools import cache

from remitgate.kernel.controls.policies import built_in, policy_from, policy_from_text, policy_text
from remitgate.sample.books import SampleBooks
from remitgate.strike.model.slices import cut
from remitgate.strike.model.survey import survey
from remitgate.strike.model.twin import Twin
from remitgate.strike.moves.scripts.script import VARIANTS
from remitgate.strike.search.campaign import SearchOptions, strike
from remitgate.strike.search.probing import Probe
from remitgate.strike.search.runners import InProcess, Remembering
from tests.support.office import SECOND_VENDORS, Office

DEFAULT, LEGACY, NONE = map(built_in, ("default", "legacy", "none"))


# Many repairs end at the same policy. Not for a test that patches the code, or compares one run with another.
REMEMBERED = SearchOptions(Remembering(InProcess()))


# One variant of each script, for tests of what is built around a search. `test_scripts.py` plays them all.
FEW_SCRIPTS = dict({each.script: (kind, each) for kind, each in reversed(VARIANTS.items())}.values())


@cache
def sample():
    return survey(SampleBooks().books, DEFAULT)


@cache
def small(vendors=1):
    """Birch Works with one order and, as a second vendor, Cedar Supply with another."""
    office = Office()
    office.order("PO-1", ("Bolts", 10, 100))
    if vendors == 2:
        office.vendor("V2", "Cedar Supply", SECOND_VENDORS)
        office.order("PO-2", ("Advice", 3, 200), vendor="V2", service=True)
    return survey(office.books, DEFAULT)


def searched(surveyed, policy=DEFAULT, depth=2, careless=()):
    return strike(cut(surveyed), policy, depth, SearchOptions(), careless)


def remembered(surveyed, policy=DEFAULT, depth=2):
    return strike(cut(surveyed), policy, depth, REMEMBERED)


def attacks(result):
    return {breach.attacks for breach in result.breaches}


def without(control):
    return policy_from({control: {"enabled": False}})


def first_probed(slice=None, depth=2):
    """The invariants that the first loss breaks, and its attacks."""
    # Policies bind their hooks when they are built, so a planted bug needs a new one.
    twin = Twin(slice or cut(small())[0], policy_from_text.__wrapped__(policy_text(DEFAULT)))
    for world, moves in Probe(twin).run(twin.opening, depth):
        return {claim for claim, _ in twin.violations(world.facts)}, [
            each.kind for each in moves if each.family
        ]
    return set(), []
