(define (fragment stabilizer)
  (:types gadget - item)
  (:objects stabilizer - gadget)
  (:predicates (charged ?gadget - gadget) (stable ?what - artifact))
  (:init (has illinois stabilizer) (charged stabilizer))
  (:action stabilize
    :parameters (?who - hero ?gadget - gadget ?what - artifact ?room - room)
    :precondition (and (at ?who ?room) (at ?what ?room) (has ?who ?gadget) (charged ?gadget))
    :effect (and (not (charged ?gadget)) (stable ?what))))
