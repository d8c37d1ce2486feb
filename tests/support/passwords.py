from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST

from remitgate.console.auth import credentials


def hash_passwords_quickly():
    """The first run in `console/test_in_a_browser.py` keeps the real cost, and checks it."""
    credentials._hasher = PasswordHasher.from_parameters(CHEAPEST)
