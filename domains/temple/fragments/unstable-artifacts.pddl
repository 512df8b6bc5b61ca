(define (fragment unstable-artifacts)
  (:objects unstable-artifact - artifact)
  (:predicates (stable ?what - artifact))
  (:init (at unstable-artifact hallway))
  (:action take
    :parameters (?who - hero ?what - artifact ?room - room)
    :precondition (stable ?what)))
