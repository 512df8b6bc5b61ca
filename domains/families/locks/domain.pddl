; Every room is behind a locked door, and the hero carries one key at a time.
(define (domain locks)
  (:requirements :strips :typing)
  (:types room key)
  (:predicates (at ?r - room) (path ?a ?b - room) (open ?r - room) (door ?near ?far - room ?k - key)
               (lies ?k - key ?r - room) (holding ?k - key) (hand-free))

  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (path ?from ?to) (open ?to))
    :effect (and (not (at ?from)) (at ?to)))
  (:action take
    :parameters (?key - key ?here - room)
    :precondition (and (at ?here) (lies ?key ?here) (hand-free))
    :effect (and (holding ?key) (not (lies ?key ?here)) (not (hand-free))))
  (:action drop
    :parameters (?key - key ?here - room)
    :precondition (and (at ?here) (holding ?key))
    :effect (and (lies ?key ?here) (hand-free) (not (holding ?key))))
  (:action unlock
    :parameters (?key - key ?here ?far - room)
    :precondition (and (at ?here) (door ?here ?far ?key) (holding ?key))
    :effect (and (open ?far) (hand-free) (not (holding ?key))))

  (:action gain
    :parameters (?key - key ?store ?near ?far - room)
    :precondition (and (door ?near ?far ?key) (open ?near) (lies ?key ?store) (open ?store) (hand-free))
    :effect (and (open ?far) (not (lies ?key ?store)))))
