(define (fragment jail-cell)
  (:objects enemy1 - enemy)
  (:predicates (in-cell ?foe - enemy))
  (:init (in-cell enemy1))
  (:action attack
    :parameters (?who - hero ?foe - enemy ?room - room)
    :precondition (not (in-cell ?foe))))
