(define (fragment charm)
  (:types talisman - item)
  (:objects magic-charm - talisman)
  (:init (has illinois magic-charm))
  (:action attack
    :parameters (?who - hero ?foe - enemy ?room - room)
    :precondition (not (exists (?charm - talisman) (has ?who ?charm)))))
