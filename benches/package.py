"""The Python package beside its peers, in one run.

pip install './python[unified-planning]' up-fast-downward pymimir
python3 benches/package.py DOMAIN PROBLEM [DOMAIN PROBLEM ...]
"""

import math
import statistics
import sys
import time
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pymimir
from unified_planning.shortcuts import OneshotPlanner, get_environment
from unified_planning.test.examples import get_example_problems

import questlab

EXAMPLES = ["basic", "robot_loader_adv", "hierarchical_blocks_world"]
REPEATS = 9
MAX_STATES = 50_000


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def through_unified_planning(name: str) -> None:
    problem = get_example_problems()[name].problem
    medians = []
    for engine in "questlab", "fast-downward":
        with OneshotPlanner(name=engine) as planner:
            runs = [seconds(partial(planner.solve, problem)) for _ in range(REPEATS)]
        assert all(result.plan is not None for _, result in runs)
        medians.append(1000 * statistics.median(taken for taken, _ in runs))
    ours, theirs = medians
    print(f"{name}: {ours:.1f} ms, Fast Downward {theirs:.0f} ms, {theirs / ours:.0f} times")


def breadth_first(start: Hashable, successors: Callable[[Any], Iterable[Hashable]]) -> int:
    """The states of whole layers, so that both sides do the same work."""
    seen, layer = {start}, [start]
    while layer and len(seen) < MAX_STATES:
        following = []
        for state in layer:
            for successor in successors(state):
                if successor not in seen:
                    seen.add(successor)
                    following.append(successor)
        layer = following
    return len(seen)


def on_states(domain: Path, problem: Path) -> None:
    """Loading and grounding are not timed."""
    start = questlab.load(domain, problem).initial_state
    ours, count = seconds(
        partial(breadth_first, start, lambda it: [one for _, one in it.successors()])
    )
    peers = []
    for mode in "lifted", "grounded":
        theirs = pymimir.Problem(pymimir.Domain(domain), problem, mode).get_initial_state()
        taken, their_count = seconds(
            partial(
                breadth_first,
                theirs,
                lambda it: [one.apply(it) for one in it.generate_applicable_actions()],
            )
        )
        assert their_count == count
        peers.append(taken)
    print(
        f"{problem.name}, {count} states: {ours:.2f} s, pymimir {min(peers):.2f} s, {min(peers) / ours:.1f} times"
    )


def on_state_spaces(domain: Path, problem: Path) -> None:
    """From the files to every state's distance. The peer has the faster of its two modes."""
    ours, space = seconds(lambda: questlab.load(domain, problem).state_space())

    def build(mode: str) -> Any:
        theirs = pymimir.Problem(pymimir.Domain(domain), problem, mode)
        return pymimir.StateSpaceSampler.new(theirs, symmetry_pruning=False)

    peers = [seconds(partial(build, mode)) for mode in ("lifted", "grounded")]
    for _, sampler in peers:
        labels = map(sampler.get_state_label, sampler.get_states())
        distances = sorted(label.steps_to_goal for label in labels if not label.is_dead_end)
        assert sampler.num_states() == len(space)
        assert distances == sorted(it for it in space.distances if math.isfinite(it))
    theirs = min(taken for taken, _ in peers)
    print(
        f"{problem.name}, all {len(space)} states: {ours:.3f} s, pymimir {theirs:.2f} s, {theirs / ours:.1f} times"
    )


def main(paths: list[Path]) -> None:
    get_environment().credits_stream = None
    questlab.register_engine()
    for name in EXAMPLES:
        through_unified_planning(name)
    for domain, problem in zip(paths[::2], paths[1::2], strict=True):
        on_states(domain, problem)
        on_state_spaces(domain, problem)


if __name__ == "__main__":
    main([Path(word) for word in sys.argv[1:]])
