import pytest

import questlab

DOMAIN = """(define (domain d) (:predicates (bread) (flour) (fed ?p))
  (:action buy :parameters (?p) :effect (bread) :agents (?p))
  (:action grind :effect (flour))
  (:action bake :parameters (?p) :precondition (flour) :effect (bread) :agents (?p))
  (:action eat :parameters (?p) :precondition (bread) :effect (fed ?p) :agents (?p)))"""
MOTIVE = "(intends cook (fed cook))"
PROBLEM = f"(define (problem p) (:domain d) (:objects cook) (:init {MOTIVE}) (:goal (fed cook)))"


def test_a_story_has_reasons_a_picture_and_alternatives():
    task = questlab.parse(DOMAIN, PROBLEM)
    story = task.plan(partial_order=True)
    assert [(one.step, one.goal) for one in story.reasons] == [(1, "(fed cook)"), (2, "(fed cook)")]
    assert task.validate(story).reasons == story.reasons
    assert "cook intends" in story.picture.svg
    assert [one.cost for one in task.plan(top_k=3).plans] == [2, 3, 3]
    assert "(bake cook)" in task.plan(diverse=2).plans[1].plan
    with pytest.raises(ValueError, match="top_k"):
        task.plan(top_k=0)


def test_a_missing_motive_is_proposed():
    result = questlab.parse(DOMAIN, PROBLEM.replace(MOTIVE, "")).plan()
    assert result.status == "unsolvable"
    assert [one.add for one in result.missing_motives] == [MOTIVE]
