(define (fragment nap)
  (:predicates (tired ?who - hero))
  (:init (tired illinois))
  (:action nap
    :parameters (?who - hero)
    :precondition (tired ?who)
    :effect (not (tired ?who))))
