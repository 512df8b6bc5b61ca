(define (fragment sandwich)
  (:types food - item)
  (:objects sandwich - food)
  (:predicates (hungry ?who - hero))
  (:init (hungry illinois) (has illinois sandwich))
  (:action eat
    :parameters (?who - hero ?meal - food)
    :precondition (and (hungry ?who) (has ?who ?meal))
    :effect (and (not (hungry ?who)) (not (has ?who ?meal)))))
