(define (fragment altar)
  (:types shrine - thing)
  (:objects altar - shrine holy-artifact - artifact)
  (:predicates (conceals ?shrine - shrine ?what - artifact))
  (:init (at altar bad-loot-room) (conceals altar holy-artifact))
  (:action pray
    :parameters (?who - hero ?shrine - shrine ?what - artifact ?room - room)
    :precondition (and (at ?who ?room) (at ?shrine ?room) (conceals ?shrine ?what))
    :effect (and (not (conceals ?shrine ?what)) (at ?what ?room))))
