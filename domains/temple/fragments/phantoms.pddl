(define (fragment phantoms)
  (:objects phantom1 phantom2 phantom3 - enemy)
  (:predicates (incorporeal ?foe - enemy))
  (:init (at phantom1 hallway) (at phantom2 bad-loot-room) (at phantom3 good-loot-room)
         (incorporeal phantom1) (incorporeal phantom2) (incorporeal phantom3))
  (:action attack
    :parameters (?who - hero ?foe - enemy ?room - room)
    :precondition (not (incorporeal ?foe))))
