from pathlib import Path

import pytest

import questlab

DOMAIN = """(define (domain château)
  (:requirements :typing :numeric-fluents :derived-predicates :negative-preconditions)
  (:types room item - object clé - item)
  (:predicates
    ; Where the hero stands.
    (at ?r - room)
    (path ?a ?b - room) (lies ?i - item ?r - room) (held ?i - item)
    (fits ?k - clé ?r - room) (exit ?r - room))
  (:functions (hp) (toll ?r - room))
  (:derived (exit ?r - room) (exists (?s - room) (path ?r ?s)))
  (:action walk
    :parameters (?from ?to - room ?k - clé)
    :precondition (and (at ?from) (path ?from ?to) (held ?k) (fits ?k ?to) (> (hp) (toll ?to)))
    :effect (and (not (at ?from)) (at ?to) (decrease (hp) (toll ?to))))
  (:action take
    :parameters (?i - item ?r - room)
    :precondition (and (at ?r) (lies ?i ?r))
    :effect (and (not (lies ?i ?r)) (held ?i))))
"""
PROBLEM = """(define (problem évasion)
  (:domain château)
  (:objects entrée cave - room doré - clé rose - item)
  (:init
    (at entrée) (path entrée cave) (lies doré entrée) (lies rose entrée)
    (fits doré cave)
    (= (hp) 10) (= (toll cave) 3) (= (toll entrée) 0))
  (:goal (at cave)))
"""


@pytest.fixture
def castle(tmp_path: Path):
    folder = tmp_path / "jeu à deux"
    folder.mkdir()
    (folder / "domain.pddl").write_text(DOMAIN, encoding="utf-8")
    (folder / "évasion.pddl").write_text(PROBLEM, encoding="utf-8")
    return folder


@pytest.fixture
def texts():
    return DOMAIN, PROBLEM


@pytest.fixture
def task(castle):
    return questlab.load(castle / "domain.pddl", str(castle / "évasion.pddl"))
