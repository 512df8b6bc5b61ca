(define (fragment walkman)
  (:types player tape - item)
  (:objects walkman - player mixtape bootleg - tape)
  (:predicates (heard ?tape - tape) (for-sale ?what - item))
  (:init (has illinois walkman) (has illinois mixtape) (for-sale bootleg))
  (:action listen
    :parameters (?who - hero ?player - player ?tape - tape)
    :precondition (and (has ?who ?player) (has ?who ?tape) (not (heard ?tape)))
    :effect (heard ?tape)))
