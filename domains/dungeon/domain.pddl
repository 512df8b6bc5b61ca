; A delver crosses a small dungeon. Fights and traps hurt by chance, and a spring heals once.
(define (domain dungeon)
  (:requirements :adl :numeric-fluents :probabilistic-effects)
  (:types tile)
  (:predicates
    (at ?t - tile) (next ?from ?to - tile) (stairs ?t - tile) (escaped)
    (goblin ?t - tile) (slain ?t - tile) (gem ?t - tile) (taken ?t - tile)
    (trap ?t - tile) (spring ?t - tile))
  (:functions (health))

  (:action walk
    :parameters (?from ?to - tile)
    :precondition (and (at ?from) (next ?from ?to) (> (health) 0) (not (goblin ?to)) (not (trap ?to)))
    :effect (and (not (at ?from)) (at ?to)
      (when (stairs ?to) (escaped))
      (when (gem ?to) (and (not (gem ?to)) (taken ?to)))))

  (:action fight
    :parameters (?from ?to - tile)
    :precondition (and (at ?from) (next ?from ?to) (> (health) 0) (goblin ?to))
    :effect (and (not (at ?from)) (at ?to) (not (goblin ?to)) (slain ?to)
      (probabilistic 0.5 (decrease (health) 1) 0.3 (decrease (health) 2) 0.2 (decrease (health) 3))))

  ; A trap goes off once, and misses three times in four.
  (:action brave-trap
    :parameters (?from ?to - tile)
    :precondition (and (at ?from) (next ?from ?to) (> (health) 0) (trap ?to))
    :effect (and (not (at ?from)) (at ?to) (not (trap ?to))
      (probabilistic 1/4 (decrease (health) 4))))

  (:action drink
    :parameters (?t - tile)
    :precondition (and (at ?t) (spring ?t) (> (health) 0))
    :effect (and (not (spring ?t)) (assign (health) 6))))
