(define (fragment hallway-trap)
  (:types stone rope - item switch - thing)
  (:objects rock - stone button - switch)
  (:predicates (armed ?room - room) (pit ?from ?to - room))
  (:init (armed hallway) (at button hallway) (has illinois rock))
  (:action move
    :parameters (?who - hero ?from ?to - room)
    :precondition (not (armed ?from)))
  ; The whole of `swing` stands here, because this gene may be on without the pit.
  (:action swing
    :parameters (?who - hero ?rope - rope ?from ?to - room)
    :precondition (and (at ?who ?from) (has ?who ?rope) (pit ?from ?to) (not (armed ?from)))
    :effect (and (not (at ?who ?from)) (at ?who ?to)))
  (:action throw
    :parameters (?who - hero ?stone - stone ?switch - switch ?room - room)
    :precondition (and (at ?who ?room) (has ?who ?stone) (at ?switch ?room) (armed ?room))
    :effect (and (not (armed ?room)) (not (has ?who ?stone)))))
