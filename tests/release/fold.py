"""A fingerprint of the code that turns a journal into a snapshot. `make fold` records it for a new version.

It covers each definition that the appliers, the upgrades and the snapshot's writer can reach by name.
Comments, docstrings, layout and the files that hold the code do not count.
"""

import ast
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path

import remitgate
from remitgate.journal.snapshots import FOLD_VERSION

RECORD = Path(__file__).with_name("folds.txt")
_SOURCE = Path(remitgate.__file__).parent
_JOURNAL = ("snapshots.py", "state/stored_table.py", "state/tree.py", "state/node_file.py", "upgrades.py")
_ROOTS = {"apply", "Books", "write_state", "publish", "read_snapshot", "upgraded"}


@cache
def sources():
    """The appliers, and all of the kernel that they import."""
    waiting = [_SOURCE / "journal" / name for name in _JOURNAL]
    waiting += [path for path in _SOURCE.glob("kernel/**/*.py") if "applie" in str(path.relative_to(_SOURCE))]
    found = {}
    while waiting:
        if (path := waiting.pop()) in found:
            continue
        found[path] = path.read_text("utf-8")
        for node in ast.walk(ast.parse(found[path])):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("remitgate.kernel"):
                module = _SOURCE.parent.joinpath(*node.module.split("."))
                named = [module, *[module / alias.name for alias in node.names]]
                waiting += [each.with_suffix(".py") for each in named if each.with_suffix(".py").exists()]
    return list(found.values())


@cache
def _definitions(source):
    """Each top-level definition and each method, with the names that lead to it."""
    tree, found = ast.parse(source), []
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:]
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            methods = [each for each in node.body if getattr(each, "name", "__")[:2] != "__"]
            node.body = [each for each in node.body if each not in methods]
            found += [({each.name}, each) for each in (node, *methods)]
        elif isinstance(node, ast.FunctionDef):
            is_applier = any("applies" in _mentioned(each) for each in node.decorator_list)
            found.append(({node.name, *["apply"] * is_applier}, node))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            found.append((_mentioned(node.targets[0] if isinstance(node, ast.Assign) else node.target), node))
    return found


@cache
def _mentioned(node):
    return {getattr(each, "id", None) or getattr(each, "attr", None) for each in ast.walk(node)} - {None}


def fingerprint(sources):
    unreached = [each for source in sources for each in _definitions(source)]
    names, reached = set(_ROOTS), []
    while found := [node for own, node in unreached if own & names]:
        unreached = [(own, node) for own, node in unreached if not own & names]
        reached += found
        names = names.union(*map(_mentioned, found)) - {"FOLD_VERSION"}
    code = sorted(" ".join(map(_word, ast.walk(node))) for node in reached)
    return sha256("\n".join(code).encode()).hexdigest()[:16]


def _word(node):
    """`ast.dump` and `ast.unparse` differ between versions of Python."""
    parts = [
        f"{name}={len(value) if isinstance(value, list) else '.' if isinstance(value, ast.AST) else value!r}"
        for name, value in ast.iter_fields(node)
        if value or name == "value"
    ]
    return f"{type(node).__name__}({','.join(parts)})"


def recorded():
    return {int(version): digest for version, digest in map(str.split, RECORD.read_text().splitlines())}


if __name__ == "__main__":
    if FOLD_VERSION in recorded():
        sys.exit(
            f"Fold version {FOLD_VERSION} is on record. Raise FOLD_VERSION in journal/snapshots.py first."
        )
    with RECORD.open("a") as record:
        record.write(f"{FOLD_VERSION} {fingerprint(sources())}\n")
