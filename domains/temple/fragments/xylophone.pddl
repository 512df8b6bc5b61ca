(define (fragment xylophone)
  (:types instrument - item)
  (:objects xylophone - instrument)
  (:predicates (played ?instrument - instrument))
  (:init (has illinois xylophone))
  (:action play
    :parameters (?who - hero ?instrument - instrument)
    :precondition (and (has ?who ?instrument) (not (played ?instrument)))
    :effect (played ?instrument)))
