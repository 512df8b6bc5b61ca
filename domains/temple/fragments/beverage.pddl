(define (fragment beverage)
  (:types beverage - item)
  (:objects slurm - beverage)
  (:predicates (thirsty ?who - hero))
  (:init (thirsty illinois) (has illinois slurm))
  (:action drink
    :parameters (?who - hero ?drink - beverage)
    :precondition (and (thirsty ?who) (has ?who ?drink))
    :effect (and (not (thirsty ?who)) (not (has ?who ?drink)))))
