; A level as its places: the start, the goal, and a place by each item and each group of ghosts.
; The engine has played every way between them with the ghosts at home, and the problem says what came of it.
(define (domain zelda)
  (:requirements :adl :numeric-fluents :action-costs)
  (:types place ghost item way - object coin health - item moving dashing avoiding fighting - way)
  (:constants goal - place)
  (:predicates (at ?p - place) (leads ?w - way ?from ?to - place) (passes ?w - way ?i - item)
               (wakes ?w - way ?g - ghost) (kills ?w - way ?g - ghost) (bites ?w - way ?g - ghost)
               (skirts ?w - way ?g - ghost) (alive ?g - ghost) (awake ?g - ghost) (slain ?g - ghost)
               (lies ?i - item) (taken ?c - coin) (found ?h - health) (won))
  (:functions (hp) (time) (total-cost) (ticks ?w - way) (damage ?w - way ?g - ghost) (worst-damage ?w - way))

  ; Straight on, where no living ghost is near.
  (:action move
    :parameters (?from ?to - place ?w - moving)
    :precondition (and (at ?from) (leads ?w ?from ?to) (forall (?h - health) (not (found ?h)))
                       (forall (?g - ghost) (imply (wakes ?w ?g) (not (alive ?g)))))
    :effect (and (not (at ?from)) (at ?to) (increase (time) (ticks ?w)) (increase (total-cost) (ticks ?w))
                 (forall (?c - coin) (when (passes ?w ?c) (taken ?c)))
                 (forall (?h - health) (when (and (passes ?w ?h) (lies ?h)) (found ?h)))))

  ; Straight on, taking the bites, or cutting a way through where they would kill. What comes of it is
  ; known only for ghosts that are still at home.
  (:action dash
    :parameters (?from ?to - place ?w - dashing)
    :precondition (and (at ?from) (leads ?w ?from ?to) (forall (?h - health) (not (found ?h)))
                       (> (hp) (worst-damage ?w))
                       (forall (?g - ghost) (imply (or (wakes ?w ?g) (kills ?w ?g)) (not (awake ?g)))))
    :effect (and (not (at ?from)) (at ?to) (increase (time) (ticks ?w)) (increase (total-cost) (ticks ?w))
                 (forall (?c - coin) (when (passes ?w ?c) (taken ?c)))
                 (forall (?h - health) (when (and (passes ?w ?h) (lies ?h)) (found ?h)))
                 (forall (?g - ghost) (and (when (kills ?w ?g) (and (not (alive ?g)) (slain ?g)))
                                           (when (and (wakes ?w ?g) (alive ?g)) (awake ?g))
                                           (when (and (bites ?w ?g) (alive ?g)) (decrease (hp) (damage ?w ?g)))))))

  ; Out of the ghosts' reach as far as may be, killing none. It can skirt only a ghost that is still at home.
  (:action avoid
    :parameters (?from ?to - place ?w - avoiding)
    :precondition (and (at ?from) (leads ?w ?from ?to) (forall (?h - health) (not (found ?h)))
                       (> (hp) (worst-damage ?w))
                       (forall (?g - ghost) (imply (skirts ?w ?g) (not (awake ?g)))))
    :effect (and (not (at ?from)) (at ?to) (increase (time) (ticks ?w)) (increase (total-cost) (ticks ?w))
                 (forall (?c - coin) (when (passes ?w ?c) (taken ?c)))
                 (forall (?h - health) (when (and (passes ?w ?h) (lies ?h)) (found ?h)))
                 (forall (?g - ghost) (and (when (and (wakes ?w ?g) (alive ?g)) (awake ?g))
                                           (when (and (bites ?w ?g) (alive ?g)) (decrease (hp) (damage ?w ?g)))))))

  ; Killing each ghost near the route.
  (:action fight
    :parameters (?from ?to - place ?w - fighting)
    :precondition (and (at ?from) (leads ?w ?from ?to) (forall (?h - health) (not (found ?h)))
                       (> (hp) (worst-damage ?w)))
    :effect (and (not (at ?from)) (at ?to) (increase (time) (ticks ?w)) (increase (total-cost) (ticks ?w))
                 (forall (?c - coin) (when (passes ?w ?c) (taken ?c)))
                 (forall (?h - health) (when (and (passes ?w ?h) (lies ?h)) (found ?h)))
                 (forall (?g - ghost) (and (when (kills ?w ?g) (and (not (alive ?g)) (not (awake ?g)) (slain ?g)))
                                           (when (and (wakes ?w ?g) (alive ?g)) (awake ?g))
                                           (when (and (bites ?w ?g) (alive ?g)) (decrease (hp) (damage ?w ?g)))))))

  ; A health item works at a touch, so this must come before the next way.
  (:action heal
    :parameters (?item - health)
    :precondition (found ?item)
    :effect (and (not (found ?item)) (not (lies ?item))
                 (when (<= (hp) 90) (increase (hp) 10))
                 (when (> (hp) 90) (assign (hp) 100))))

  (:action finish
    :precondition (and (at goal) (forall (?h - health) (not (found ?h))))
    :effect (won)))
