"""Times our distance matrix against rapidfuzz's, on the same strings and threads.

Usage: python3 benches/distances.py QUESTLAB STUDY_FOLDER LEVEL
"""

import csv
import json
import subprocess
import sys
import time
from collections import defaultdict

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True)


def main(program: str, study: str, level: str) -> None:
    table = run(program, "traces", "export", study, "--level", level).stdout
    letters: dict[str, str] = {}
    traces: dict[str, str] = defaultdict(str)
    for row in csv.DictReader(table.splitlines()):
        if row["action"]:
            traces[row["player"]] += letters.setdefault(row["action"], chr(65 + len(letters)))
    strings = list(traces.values())
    pairs = len(strings) * (len(strings) - 1)

    for threads in (1, 2):
        ours, peers = [], []
        for _ in range(9):
            flags = ["--level", level, "--threads", str(threads), "--json"]
            found = run(program, "traces", "cluster", study, *flags)
            ours.append(float(found.stderr.split()[-2]))
            start = time.perf_counter()
            matrix = cdist(strings, strings, scorer=Levenshtein.distance, workers=threads)
            peers.append(time.perf_counter() - start)
            assert round(json.loads(found.stdout)["mean_distance"] * pairs) == matrix.sum()
        print(f"{threads} threads: {min(ours):.3f} s against {min(peers):.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
