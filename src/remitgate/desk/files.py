"""Users' files: finding them, and reading them within a limit."""

from collections.abc import Iterable
from pathlib import Path

from remitgate.kernel.errors import InputError


def read_file(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes / 2**20:,.0f} MB.")
    return data


def files_under(paths: Iterable[Path]) -> list[Path]:
    """Each folder's files in name order, without the hidden ones that file managers leave behind."""
    found = []
    for path in paths:
        if path.is_dir():
            found += sorted(
                each
                for each in path.rglob("*")
                if each.is_file() and not any(part.startswith(".") for part in each.relative_to(path).parts)
            )
        elif path.exists():
            found.append(path)
        else:
            raise InputError(f"There is no file or folder {path}.")
    return found
