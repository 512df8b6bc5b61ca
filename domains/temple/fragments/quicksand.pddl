(define (fragment quicksand)
  (:types rope - item)
  (:predicates (quicksand ?room - room) (sinking ?who - hero) (pit ?from ?to - room))
  (:init (quicksand hallway))
  (:action move
    :parameters (?who - hero ?from ?to - room)
    :precondition (not (sinking ?who))
    :effect (when (quicksand ?to) (sinking ?who)))
  ; The whole of `swing` stands here, because this gene may be on without the pit.
  (:action swing
    :parameters (?who - hero ?rope - rope ?from ?to - room)
    :precondition (and (at ?who ?from) (has ?who ?rope) (pit ?from ?to) (not (sinking ?who)))
    :effect (and (not (at ?who ?from)) (at ?who ?to) (when (quicksand ?to) (sinking ?who))))
  (:action escape
    :parameters (?who - hero ?rope - rope)
    :precondition (and (sinking ?who) (has ?who ?rope))
    :effect (not (sinking ?who))))
