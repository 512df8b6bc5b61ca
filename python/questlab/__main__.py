"""The `questlab` command."""

import os
import shutil
import signal
import sys
import sysconfig
from pathlib import Path

from . import _native


def _script() -> Path:
    """The installed command, through which benchmarks and Slurm start the program again."""
    started = Path(sys.argv[0]).absolute()
    if started.stem == "questlab":
        return started
    user = sysconfig.get_preferred_scheme("user")
    folders = [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", user)]
    return Path(shutil.which("questlab", path=os.pathsep.join(folders)) or "questlab")


def main() -> None:
    """Runs the command on the arguments of this process."""
    # Python would only note a Ctrl-C, and act on it when the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(_script(), _native.__file__, sys.argv[1:]))


if __name__ == "__main__":
    main()
