"""The cheapest K plans from questlab and from kstar-planner, under one limit on CPU time.

Usage: top_k.py TASKS.tsv QUESTLAB [K [SECONDS]]

Both count each order of the same steps as a plan. A planner finishes a task if it has all K in time.
"""

import csv
import json
import math
import resource
import subprocess
import sys
from pathlib import Path

PEER = """
import json, pathlib, sys
from kstar_planner import planners
domain, problem = map(pathlib.Path, sys.argv[1:3])
found = planners.plan_topk(domain, problem, int(sys.argv[3]), timeout=int(sys.argv[4]))
print(json.dumps({"status": "out-of-time" if found["timeout_triggered"] else "solved", **found}))
"""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def costs(command: list[str], count: int, seconds: int) -> tuple[list[float] | None, float]:
    """The costs, if it finished, and the CPU time."""
    before = cpu_seconds()
    limited = ["sh", "-c", f'ulimit -St {seconds}; exec "$@"', "sh", *command]
    found = json.loads(subprocess.run(limited, capture_output=True, check=False).stdout or "{}")
    spent = cpu_seconds() - before
    if found.get("status") != "solved" or not found["plans"] or spent > seconds:
        return None, spent
    return sorted(plan["cost"] for plan in found["plans"])[:count], spent


def main(table: Path, questlab: Path, count: int, seconds: int) -> None:
    with table.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    finished = [0, 0]
    same = 0
    ratios = []
    for row in rows:
        task = [str(table.parent / row[key]) for key in ("domain", "problem")]
        own = [str(questlab), "plan", *task, "--top-k", str(count), "--reorderings", "--json"]
        ours, our_time = costs(own, count, seconds)
        peer = [sys.executable, "-c", PEER, *task, str(count), str(seconds)]
        theirs, their_time = costs(peer, count, seconds)
        finished[0] += ours is not None
        finished[1] += theirs is not None
        if ours is None or theirs is None:
            print(f"{row['problem']}: questlab {our_time:.1f} s, kstar-planner {their_time:.1f} s")
            continue
        ratios.append(their_time / our_time)
        same += ours == theirs
        if ours != theirs:
            print(f"{row['problem']}: the costs add up to {sum(ours)} and to {sum(theirs)}")
    speed = math.exp(sum(map(math.log, ratios)) / len(ratios))
    print(f"Of {len(rows)} tasks, questlab finishes {finished[0]} and kstar-planner {finished[1]}.")
    print(f"Of the {len(ratios)} that both do, {same} have the same costs.")
    print(f"There kstar-planner takes {speed:.1f} times the CPU time.")


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[3:]]
    count, seconds = [*numbers, *[100, 10][len(numbers) :]]
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), count, seconds)
