(define (domain temple)
  (:requirements :strips :typing :negative-preconditions :conditional-effects)
  (:types
    room - object
    thing - object
    hero - thing
    enemy - thing
    item - thing
    artifact - item
    container - thing
    animal - thing)
  (:predicates
    (at ?what - thing ?room - room)
    (connected ?from - room ?to - room)
    (has ?who - hero ?what - item)
    (vanquished ?foe - enemy)
    (closed ?box - container)
    (inside ?what - artifact ?box - container)
    (petted ?pet - animal))
  (:action move
    :parameters (?who - hero ?from - room ?to - room)
    :precondition (and
      (at ?who ?from)
      (connected ?from ?to))
    :effect (and
      (not (at ?who ?from))
      (at ?who ?to)))
  (:action take
    :parameters (?who - hero ?what - artifact ?room - room)
    :precondition (and
      (at ?who ?room)
      (at ?what ?room))
    :effect (and
      (not (at ?what ?room))
      (has ?who ?what)))
  (:action attack
    :parameters (?who - hero ?foe - enemy ?room - room)
    :precondition (and
      (at ?who ?room)
      (at ?foe ?room)
      (not (vanquished ?foe)))
    :effect (and
      (vanquished ?foe)))
  (:action open
    :parameters (?who - hero ?box - container ?room - room)
    :precondition (and
      (at ?who ?room)
      (at ?box ?room)
      (closed ?box))
    :effect (and
      (not (closed ?box))
      (forall (?what - artifact) (when (inside ?what ?box) (at ?what ?room)))))
  (:action pet
    :parameters (?who - hero ?pet - animal ?room - room)
    :precondition (and
      (at ?who ?room)
      (at ?pet ?room)
      (not (petted ?pet)))
    :effect (and
      (petted ?pet))))
