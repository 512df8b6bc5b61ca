; A thief in a museum at night. Fragments add loot, guards, locks and other ways out.
(define (domain heist)
  (:requirements :adl)
  (:types room loot guard)
  (:predicates
    (door ?from ?to - room)
    (thief-in ?room - room)
    (lies ?what - loot ?room - room)
    (stolen ?what - loot)
    (watches ?who - guard ?room - room))

  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (thief-in ?from) (door ?from ?to))
    :effect (and (not (thief-in ?from)) (thief-in ?to)))

  (:action steal
    :parameters (?what - loot ?room - room)
    :precondition (and (thief-in ?room) (lies ?what ?room))
    :effect (and (not (lies ?what ?room)) (stolen ?what))))
