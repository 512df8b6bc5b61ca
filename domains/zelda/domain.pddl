; A level as its places of interest: the start, the goal, and each ghost, coin and health item.
; The damage is an estimate. What really happens is for the engine to say.
(define (domain zelda)
  (:requirements :adl :numeric-fluents :action-costs)
  (:types place - object goal ghost coin health - place)
  (:predicates (at ?p - place) (connected ?from ?to - place) (haunted ?p - place)
               (lies ?p - place) (won))
  (:functions (hp) (steps ?from ?to - place) (total-cost))

  (:action move
    :parameters (?from ?to - place)
    :precondition (and (at ?from) (connected ?from ?to) (not (haunted ?from)))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) (steps ?from ?to))))

  (:action dash
    :parameters (?from - ghost ?to - place)
    :precondition (and (at ?from) (connected ?from ?to) (haunted ?from) (> (hp) 25))
    :effect (and (not (at ?from)) (at ?to) (decrease (hp) 25)
                 (increase (total-cost) (steps ?from ?to))))

  (:action fight
    :parameters (?ghost - ghost)
    :precondition (and (at ?ghost) (haunted ?ghost) (> (hp) 2))
    :effect (and (not (haunted ?ghost)) (decrease (hp) 2) (increase (total-cost) 5)))

  (:action collect
    :parameters (?coin - coin)
    :precondition (and (at ?coin) (lies ?coin))
    :effect (not (lies ?coin)))

  (:action heal
    :parameters (?item - health)
    :precondition (and (at ?item) (lies ?item))
    :effect (and (not (lies ?item))
                 (when (<= (hp) 90) (increase (hp) 10))
                 (when (> (hp) 90) (assign (hp) 100))))

  (:action finish
    :parameters (?goal - goal)
    :precondition (at ?goal)
    :effect (won)))
