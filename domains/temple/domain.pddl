; The base world of Robertson, Heiden and Cardona-Rivera (2023), written from their description.
(define (domain temple)
  (:requirements :adl)
  (:types room thing - object
          hero enemy item - thing
          artifact - item)
  (:predicates
    (at ?what - thing ?room - room)
    (connected ?from ?to - room)
    (has ?who - hero ?what - item)
    (vanquished ?foe - enemy))

  (:action move
    :parameters (?who - hero ?from ?to - room)
    :precondition (and (at ?who ?from) (connected ?from ?to))
    :effect (and (not (at ?who ?from)) (at ?who ?to)))

  (:action take
    :parameters (?who - hero ?what - artifact ?room - room)
    :precondition (and (at ?who ?room) (at ?what ?room))
    :effect (and (not (at ?what ?room)) (has ?who ?what)))

  (:action attack
    :parameters (?who - hero ?foe - enemy ?room - room)
    :precondition (and (at ?who ?room) (at ?foe ?room) (not (vanquished ?foe)))
    :effect (vanquished ?foe)))
