; A map as its standing places, each named by its column and row. The engine has played every move.
(define (domain platformer)
  (:requirements :adl :numeric-fluents :action-costs)
  (:types place coin move - object running jumping - move)
  (:constants goal - place)
  (:predicates (at ?p - place) (leads ?m - move ?from ?to - place) (passes ?m - move ?c - coin)
               (taken ?c - coin) (out-of-reach ?m - move))
  ; A move's ticks include its mean wait for enemies. Its risk is the percentage of attempts in which
  ; a player with assumed noise would die. `time` and `danger` add them up.
  (:functions (ticks ?m - move) (risk ?m - move) (time) (danger) (total-cost))

  (:action run
    :parameters (?from ?to - place ?m - running)
    :precondition (and (at ?from) (leads ?m ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (forall (?c - coin) (when (passes ?m ?c) (taken ?c)))
                 (increase (danger) (risk ?m)) (increase (time) (ticks ?m))
                 (increase (total-cost) (ticks ?m))))

  (:action jump
    :parameters (?from ?to - place ?m - jumping)
    :precondition (and (at ?from) (leads ?m ?from ?to) (not (out-of-reach ?m)))
    :effect (and (not (at ?from)) (at ?to) (forall (?c - coin) (when (passes ?m ?c) (taken ?c)))
                 (increase (danger) (risk ?m)) (increase (time) (ticks ?m))
                 (increase (total-cost) (ticks ?m)))))
