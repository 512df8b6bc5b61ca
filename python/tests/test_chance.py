from collections import Counter

import pytest

import questlab
from questlab.gym import PersonaEnv

DUNGEON = questlab.TileSpace("dungeon")
COIN = (
    "(define (domain d) (:predicates (heads)) (:action toss :effect (probabilistic 1/4 (heads))))"
)


def test_a_policy_is_planned_priced_drawn_and_validated():
    task = questlab.parse(COIN, "(define (problem p) (:domain d) (:init) (:goal (heads)))")
    result = task.plan()
    assert (result.status, result.expected_cost.value) == ("solved", 4)
    assert "toss" in result.picture._repr_svg_()
    assert task.validate(result).valid
    outcomes = task.initial_state.actions()
    assert [(one.step, one.probability) for one in outcomes] == [("(toss)", 0.25), ("(toss)", 0.75)]


def test_the_environment_rolls_the_dice_by_its_seed():
    corridor = DUNGEON.compose("@^g>")
    env = PersonaEnv(corridor, "Runner")

    def utility(seed):
        info = env.reset(seed=seed)[1]
        total = 0
        while True:
            # The last step that applies leads onward.
            action = info["action_mask"].nonzero()[0][-1]
            _, reward, terminated, truncated, info = env.step(action)
            total += reward
            if terminated or truncated:
                return round(total, 6)

    assert [utility(seed) for seed in range(20)] == [utility(seed) for seed in range(20)]
    wins = Counter(utility(seed) > 0 for seed in range(400))
    assert wins[True] / 400 == pytest.approx(0.875, abs=0.05)


def test_maps_evolve_within_the_legend_and_are_drawn():
    found = DUNGEON.evolve(lambda world: world.genome.count("g"), generations=10)
    assert found.best.genome.count("g") == 3
    corridor = DUNGEON.compose("@^g>")
    assert "Runner" in corridor.heat_map()._repr_svg_()
    assert "Runner" in corridor.map(corridor.playtest())._repr_svg_()
    with pytest.raises(questlab.InputError, match="no tile"):
        DUNGEON.compose("@?>")
