(define (fragment lock)
  (:predicates (locked ?room - room))
  (:init (locked vault))
  ; This adds a precondition to the base world's `walk`.
  (:action walk
    :parameters (?from ?to - room)
    :precondition (not (locked ?to)))
  (:action pick
    :parameters (?from ?to - room)
    :precondition (and (thief-in ?from) (door ?from ?to) (locked ?to))
    :effect (not (locked ?to))))
