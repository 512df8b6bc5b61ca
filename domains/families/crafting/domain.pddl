; An item is forged from two of the tier below, which it uses up. The pack holds one of each kind.
(define (domain crafting)
  (:requirements :strips :typing)
  (:types place item - object TIERS - item)
  (:constants forge - place)
  (:predicates (at ?p - place) (path ?a ?b - place) (has ?i - item) (grows ?i - item ?p - place)
               (recipe ?made ?a ?b - item))

  (:action walk
    :parameters (?from ?to - place)
    :precondition (and (at ?from) (path ?from ?to))
    :effect (and (not (at ?from)) (at ?to)))
  (:action gather
    :parameters (?item - item ?here - place)
    :precondition (and (at ?here) (grows ?item ?here))
    :effect (has ?item))
  (:action craft
    :parameters (?made ?a ?b - item)
    :precondition (and (at forge) (recipe ?made ?a ?b) (has ?a) (has ?b))
    :effect (and (has ?made) (not (has ?a)) (not (has ?b))))

COMPOUNDS)
