"""Experiments from manifests."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ._records import Json, StrPath
from .errors import of_kind

if TYPE_CHECKING:
    import pandas

# In a table, an apostrophe keeps a spreadsheet from running text as a formula.
_GUARD = r"^'(?=[=+\-@\t\r])"


@dataclass(frozen=True)
class Run:
    """The folder of a finished run."""

    folder: Path

    @property
    def summary(self) -> Json:
        """Its `summary.json`."""
        return dict(json.loads(Path(self.folder, "summary.json").read_bytes()))

    @property
    def tables(self) -> list[str]:
        """The names of its tables."""
        paths = [*Path(self.folder).glob("*.csv"), *Path(self.folder).glob("tables/*.csv")]
        return sorted(path.relative_to(self.folder).with_suffix("").as_posix() for path in paths)

    def table(self, name: str) -> "pandas.DataFrame":
        """One of those."""
        import pandas

        if name not in self.tables:
            raise KeyError(f"the run has no table `{name}`, but {', '.join(self.tables)}")
        path = Path(self.folder, f"{name}.csv")
        table = pandas.read_csv(path, keep_default_na=False, na_values=[""])
        return table.replace(_GUARD, "", regex=True)


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_toml(str(key))} = {_toml(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, default=os.fspath, ensure_ascii=False)


def run(
    manifest: StrPath,
    out: StrPath,
    settings: Mapping[str, object] | None = None,
    *,
    seed: int | None = None,
    threads: int | None = None,
    force: bool = False,
) -> Run:
    """Runs a manifest into the folder `out`, with changes such as `{"evolution.mu": 20}`.

    It is the command in a process of its own. After Ctrl-C, the same call resumes it.
    """
    flags = [f"--out={os.fspath(out)}"]
    for key, value in (settings or {}).items():
        text = os.fspath(value) if isinstance(value, str | os.PathLike) else _toml(value)
        flags.append(f"--set={key}={text}")
    numbers = {"seed": seed, "threads": threads}
    flags += [f"--{name}={number}" for name, number in numbers.items() if number is not None]
    flags += ["--force"] if force else []
    # As a script, so that a folder named `questlab` in the working folder cannot shadow the package.
    start = "import sys; sys.path[0] = sys.argv.pop(1); import questlab.__main__ as it; it.main()"
    home = str(Path(__file__).parent.parent)
    command = [sys.executable, "-c", start, home, "run", "--json", *flags, "--", manifest]
    ran = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if ran.returncode == 0:
        return Run(Path(out).absolute())
    failure = json.loads(ran.stdout or "{}")
    if not failure.get("diagnostics"):
        raise RuntimeError(f"the run ended with code {ran.returncode}: {ran.stderr[-2000:]}")
    raise of_kind(failure["error"], failure["diagnostics"])
