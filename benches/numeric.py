"""Coverage of questlab and ENHSP on numeric tasks, under one limit on CPU time.

Usage: numeric.py TASKS.tsv ENHSP.jar QUESTLAB [SECONDS]

The table has a domain and a problem in each row. A task counts only if `questlab validate` accepts
the plan, whoever made it.
"""

import csv
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def find_plan(command: list[str], seconds: int, plan: Path) -> None:
    limited = ["sh", "-c", f'ulimit -t {seconds}; exec "$@"', "sh", *command]
    subprocess.run(limited, capture_output=True, check=False, cwd=plan.parent)


def main(table: Path, jar: Path, questlab: Path, seconds: int) -> None:
    with table.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    tasks = [[str(table.parent / row[key]) for key in ("domain", "problem")] for row in rows]
    enhsp = ["java", "-XX:+UseSerialGC", "-jar", str(jar)]
    planners = ["sat-hmrphj", "sat-hadd", "questlab"]
    with tempfile.TemporaryDirectory() as folder:
        plans = {
            (planner, number): Path(folder) / f"{planner}-{number}"
            for planner in planners
            for number in range(len(tasks))
        }
        for (planner, number), plan in plans.items():
            domain, problem = tasks[number]
            command = [*enhsp, "-o", domain, "-f", problem, "-planner", planner, "-sp", str(plan)]
            if planner == "questlab":
                command = [str(questlab), "plan", domain, problem, "--plan-file", str(plan)]
            find_plan(command, seconds, plan)
        solved: dict[str, Counter[str]] = {planner: Counter() for planner in planners}
        invalid: Counter[str] = Counter()
        for (planner, number), plan in plans.items():
            if plan.exists():
                check = [str(questlab), "validate", *tasks[number], str(plan)]
                is_valid = subprocess.run(check, capture_output=True, check=False).returncode == 0
                solved[planner][Path(tasks[number][0]).parent.name] += is_valid
                invalid[planner] += not is_valid
    for planner, counts in solved.items():
        print(f"{planner}: {counts.total()} of {len(tasks)} solved, {invalid[planner]} invalid")
        print("  " + ", ".join(f"{name} {count}" for name, count in counts.items()))


if __name__ == "__main__":
    table, jar, questlab = (Path(argument).resolve() for argument in sys.argv[1:4])
    main(table, jar, questlab, int(sys.argv[4]) if len(sys.argv) > 4 else 10)
