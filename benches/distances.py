"""Times `traces cluster` against rapidfuzz's distance matrix alone, on the same strings.

Usage: python3 benches/distances.py QUESTLAB STUDY_FOLDER LEVEL
"""

import csv
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main(program: str, study: str, level: str) -> None:
    table = output(program, "traces", "export", study, "--level", level)
    letters: dict[str, str] = {}
    traces: dict[str, str] = defaultdict(str)
    for row in csv.DictReader(table.splitlines()):
        if row["action"]:
            letter = letters.setdefault(row["action"], chr(65 + len(letters)))
            traces[row["player"]] += letter
    strings = list(traces.values())
    for threads in (1, 2):
        peer = partial(cdist, strings, strings, scorer=Levenshtein.distance, workers=threads)
        flags = ["--level", level, "--threads", str(threads), "--json"]
        ours = partial(output, program, "traces", "cluster", study, *flags)
        pairs = len(strings) * (len(strings) - 1)
        assert round(json.loads(ours())["mean_distance"] * pairs) == peer().sum()
        seconds, peer_seconds = least_seconds(ours), least_seconds(peer)
        print(f"{threads} threads: {seconds:.3f} s against {peer_seconds:.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
