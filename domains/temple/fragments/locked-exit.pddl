(define (fragment locked-exit)
  (:types key - item)
  (:objects temple-key - key)
  (:predicates (has-locks ?room - room) (unlocked ?from ?to - room))
  (:init (has illinois temple-key) (has-locks exit))
  (:action move
    :parameters (?who - hero ?from ?to - room)
    :precondition (imply (has-locks ?to) (unlocked ?from ?to)))
  (:action unlock
    :parameters (?who - hero ?key - key ?from ?to - room)
    :precondition (and (at ?who ?from) (has ?who ?key) (connected ?from ?to)
                       (has-locks ?to) (not (unlocked ?from ?to)))
    :effect (unlocked ?from ?to)))
