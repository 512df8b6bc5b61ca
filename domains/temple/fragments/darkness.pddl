(define (fragment darkness)
  (:types flame - item)
  (:objects lighter - flame)
  (:predicates (lit ?room - room))
  (:init (has illinois lighter) (lit entrance))
  (:action take
    :parameters (?who - hero ?what - artifact ?room - room)
    :precondition (lit ?room))
  (:action light
    :parameters (?who - hero ?flame - flame ?room - room)
    :precondition (and (at ?who ?room) (has ?who ?flame) (not (lit ?room)))
    :effect (lit ?room)))
