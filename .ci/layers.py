"""Fails if modules use each other in a circle, in any of the given source folders.

A folder counts as one module among its neighbours. A name is followed through re-exports to the
file that defines it. Tests do not count.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

IMPORT = re.compile(r"^\s*(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")
CHILD_PATH = re.compile(r"(?<![\w:])[a-z_]+(?:::\w+)+")


@cache
def code(file: Path) -> str:
    before_tests = file.read_text().split("#[cfg(test)]\nmod ")[0]
    return re.sub(r"//.*|pub\(in [\w:]+\)", "", before_tests)


def expand(tree: str) -> Iterator[list[str]]:
    """The paths of a use tree, such as `a::{b, c::{d, e}}`."""
    innermost = re.search(r"([\w:]*)\{([^{}]*)\}", tree)
    if innermost is None:
        for path in tree.split(","):
            yield path.split(" as ")[0].strip().removesuffix("::self").split("::")
        return
    prefix, names = innermost.groups()
    flat = ",".join(prefix + name.strip() for name in names.split(",") if name.strip())
    yield from expand(tree[: innermost.start()] + flat + tree[innermost.end() :])


def parent(file: Path) -> Path:
    folder = file.parent.parent if file.name == "mod.rs" else file.parent
    return folder / ("lib.rs" if folder.name == "src" else "mod.rs")


def child(file: Path, name: str) -> Path | None:
    if file.name not in ("mod.rs", "lib.rs"):
        return None
    candidates = [file.parent / f"{name}.rs", file.parent / name / "mod.rs"]
    return next((path for path in candidates if path.exists()), None)


def definer(file: Path, path: list[str]) -> Path | None:
    """The file that defines what `path` means in `file`, unless it is in another crate."""
    if path[0] not in ("crate", "super") and child(file, path[0]) is None:
        return None
    for name in path:
        if name == "crate":
            while file.name != "lib.rs":
                file = parent(file)
        elif name == "super":
            file = parent(file)
        elif inner := child(file, name):
            file = inner
        else:
            for _, tree in IMPORT.findall(code(file)):
                for imported in expand(tree):
                    if imported[-1] == name:
                        return definer(file, imported)
            break
    return file


def used_files(file: Path) -> set[Path]:
    body = IMPORT.sub("", code(file))
    found = INLINE_PATH.findall(body) + CHILD_PATH.findall(body)
    paths = [path.split("::") for path in found]
    for is_public, tree in IMPORT.findall(code(file)):
        for path in expand(tree):
            if not is_public or re.search(rf"\b{re.escape(path[-1])}\b", body):
                paths.append(path)
    definers = (definer(file, path) for path in paths)
    return {used for used in definers if used is not None and used != file}


def neighbours(user: Path, used: Path) -> tuple[Path, Path]:
    """The two entries of one folder that hold these files."""
    depth = next(i for i, pair in enumerate(zip(user.parts, used.parts)) if len(set(pair)) > 1)
    return Path(*user.parts[: depth + 1]), Path(*used.parts[: depth + 1])


def main(folders: list[str]) -> int:
    graph: dict[Path, set[Path]] = {}
    for file in sorted(file for folder in folders for file in Path(folder).rglob("*.rs")):
        for used in used_files(file):
            one, other = neighbours(file, used)
            graph.setdefault(one, set()).add(other)
    circles = 0
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return 1 if circles else 0
        except graphlib.CycleError as error:
            circle: list[Path] = error.args[1][::-1]
            print(" uses ".join(map(str, circle)))
            graph[circle[0]].remove(circle[1])
            circles += 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
