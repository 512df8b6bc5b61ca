; The operators of every quest, the compound ones and the mishaps included.
(define (domain errand)
  (:requirements :adl :numeric-fluents)
  (:types item)
  (:constants bread - item)
  (:predicates (in-town) (has ?what - item) (has-coin) (fed) (asleep))
  (:functions (agreeableness) (mean-agreeableness))

  (:action shop :parameters (?what - item) :effect (has ?what))
  (:action eat :precondition (has bread) :effect (and (fed) (not (has bread))))
  (:action sleep :effect (asleep))

  (:action walk-to-town :effect (in-town))
  (:action buy
    :parameters (?what - item)
    :precondition (and (in-town) (has-coin))
    :effect (and (has ?what) (not (has-coin))))
  (:action beg
    :parameters (?what - item)
    :precondition (and (in-town) (>= (mean-agreeableness) 0.5))
    :effect (has ?what))

  (:action lose-coin :precondition (has-coin) :effect (not (has-coin))))
