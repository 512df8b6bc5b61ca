(define (fragment sandpit)
  (:types spade - item ground - thing)
  (:objects shovel - spade sandpit - ground sandy-artifact - artifact)
  (:predicates (buried ?what - artifact ?ground - ground))
  (:init (has illinois shovel) (at sandpit hallway) (buried sandy-artifact sandpit))
  (:action dig
    :parameters (?who - hero ?spade - spade ?ground - ground ?what - artifact ?room - room)
    :precondition (and (at ?who ?room) (has ?who ?spade) (at ?ground ?room) (buried ?what ?ground))
    :effect (and (not (buried ?what ?ground)) (at ?what ?room))))
