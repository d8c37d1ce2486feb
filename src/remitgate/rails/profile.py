"""A bank's quirks. Banks accept different subsets of the same standard."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from remitgate.kernel.errors import InputError
from remitgate.rails.text import is_identifier


class Profile(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: Literal["09", "03"] = "09"
    one_block_per_file: bool = False
    max_transfers: Annotated[int, msgspec.Meta(ge=1)] | None = None  # in one file
    batch_booking: bool | None = None  # None leaves it to the bank
    bic: Literal["written", "omitted", "required"] = "written"
    instruction_id: bool = False
    service_level: Literal["block", "transfer"] = "block"
    address: Literal["structured", "omitted", "required"] = "structured"
    sepa_only: bool = False
    non_sepa_service: Literal["NURG", "URGP", "none"] = "NURG"
    non_sepa_charges: Literal["SHAR", "DEBT", "CRED"] = "SHAR"
    customer_id: str | None = None  # given by the bank to whoever uploads files


_BOOLEAN = "true or false"
_EXPECTED = {
    "version": '"09" or "03"',
    "one_block_per_file": _BOOLEAN,
    "max_transfers": "a whole number, 1 or more",
    "batch_booking": _BOOLEAN,
    "bic": '"written", "omitted" or "required"',
    "instruction_id": _BOOLEAN,
    "service_level": '"block" or "transfer"',
    "address": '"structured", "omitted" or "required"',
    "sepa_only": _BOOLEAN,
    "non_sepa_service": '"NURG", "URGP" or "none"',
    "non_sepa_charges": '"SHAR", "DEBT" or "CRED"',
    "customer_id": "up to 35 plain letters and digits, in quotes",
}


def load_profile(path: Path) -> Profile:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"The bank profile {path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"The bank profile {path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The bank profile {path} is not valid TOML: {error}.") from error
    if isinstance(version := settings.get("version"), str):
        settings["version"] = version.removeprefix("pain.001.001.")
    for key, value in settings.items():
        if key not in _EXPECTED:
            known = ", ".join(_EXPECTED)
            raise InputError(f"The bank profile {path} has the unknown key {key!r}. The keys are: {known}.")
        if not _is_allowed(key, value):
            raise InputError(f"In the bank profile {path}, {key} is {value!r}. It must be {_EXPECTED[key]}.")
    return msgspec.convert(settings, Profile)


def _is_allowed(key: str, value: object) -> bool:
    try:
        profile = msgspec.convert({key: value}, Profile)
    except msgspec.ValidationError:
        return False
    return profile.customer_id is None or is_identifier(profile.customer_id)
