(define (fragment force-field)
  (:objects cheap-artifact - artifact)
  (:predicates (shielded ?what - artifact))
  (:init (shielded cheap-artifact))
  (:action take
    :parameters (?who - hero ?what - artifact ?room - room)
    :precondition (not (shielded ?what))))
