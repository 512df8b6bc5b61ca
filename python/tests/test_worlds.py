import copy
import json
import subprocess
import sys

import pytest
from gymnasium.utils.env_checker import check_env

import questlab
from questlab.gym import PersonaEnv

TEMPLE = questlab.Space("temple")


def command(*words, cwd):
    ran = subprocess.run(
        [sys.executable, "-m", "questlab", *words, "--json"],
        cwd=cwd,
        capture_output=True,
        check=True,
    )
    return json.loads(ran.stdout)


def test_personas_play_as_they_do_on_the_command_line(tmp_path):
    command("compose", "temple", "!$acepst", "--out", ".", cwd=tmp_path)
    files = ["domain.pddl", "problem.pddl", "--personas", "personas.toml"]
    world = TEMPLE.compose("!$acepst")
    played = world.playtest()
    wanted = {
        one["name"]: one["utility"] for one in command("playtest", *files, cwd=tmp_path)["personas"]
    }
    assert played.to_pandas()["utility"].to_dict() == wanted
    loaded = questlab.load(tmp_path / "domain.pddl", tmp_path / "problem.pddl")
    assert (
        loaded.playtest(tmp_path / "personas.toml", only="Warrior").personas["Warrior"].utility
        == wanted["Warrior"]
    )
    shares = command("agreement", *files, cwd=tmp_path)["matrix"]["Warrior"]
    assert world.agreement().to_pandas().loc["Warrior"].to_dict() == {
        name: cell["mean"] for name, cell in shares.items()
    }
    assert "Warrior" in world.map(played)._repr_svg_()


def test_evolution_follows_a_python_fitness_and_its_seed():
    def fitness(world):
        return -len(world.genes)

    found = TEMPLE.evolve(fitness, generations=40)
    assert (found.fitness, found.best.genes) == (0, [])
    assert found.history == TEMPLE.evolve(fitness, generations=40).history
    assert found.to_pandas()["genome"].is_unique
    with pytest.raises(ValueError, match="not a number"):
        TEMPLE.evolve(lambda _: float("nan"))


def test_a_story_can_be_played_saved_and_restored():
    story = questlab.QuestManager("zombie", {"agreeableness": 0.9})
    first, saved = story.objective, json.loads(json.dumps(story.save()))
    assert first.action in story.actions()
    with pytest.raises(questlab.InputError):
        story.take("(fly away)")
    while story.objective:
        story.take(story.objective.action)
    assert story.last.status == "ended" and story.last.ending
    assert story.restore(saved).objective == first


def test_a_manifest_runs_and_its_tables_are_frames(tmp_path):
    run = questlab.run(
        "aar",
        tmp_path / "run",
        {"evolution.generations": 2, "agreement.engines": ["guided"]},
        seed=3,
    )
    assert (run.summary["seed"], run.summary["evolution"]["generations"]) == (3, 2)
    assert "counts" in run.tables and len(run.table("counts")) > 0
    with pytest.raises(questlab.InputError, match="evolution.mu"):
        questlab.run("aar", tmp_path / "other", {"mu": 3})


@pytest.mark.parametrize("space", ["temple", "station"])
def test_an_episode_earns_the_personas_utility(space):
    space = questlab.Space(space)
    world = space.compose("!$acepst" if "dog" in space.genes else "")
    for name, play in world.playtest().personas.items():
        env = PersonaEnv(world, name)
        check_env(env, skip_render_check=True)
        _, info = env.reset()
        refused = int(info["action_mask"].argmin())
        total = env.step(refused)[1]
        for step in play.plan:
            assert env.action_masks()[env.actions.index(step)]
            _, reward, terminated, _, info = env.step(env.actions.index(step))
            total += reward
        assert total == pytest.approx(play.utility)
        assert terminated == (play.ending != "step-limit") and not info["action_mask"].any()


def test_the_environment_is_copied_rendered_and_masked_when_cut_short():
    domain = """(define (domain d) (:predicates (on) (done))
        (:action light :effect (on)) (:action leave :precondition (on) :effect (done)))"""
    problem = "(define (problem p) (:domain d) (:goal (done)))"
    personas = "max_steps = 1\nmeasures.steps.counted = 'per-step'\npersonas.Brisk.steps = -1"
    env = PersonaEnv(questlab.parse(domain, problem, personas), "Brisk", render_mode="ansi")
    env.reset()
    twin = copy.deepcopy(env)
    *_, truncated, info = env.step(env.actions.index("(light)"))
    assert truncated
    assert list(info["action_mask"]) == [1, 1]
    assert (env.render(), twin.render()) == ("(on)", "")
