(define (fragment salesman)
  (:types merchant - thing)
  (:objects salesman - merchant)
  (:predicates (for-sale ?what - item))
  (:init (at salesman entrance))
  (:action buy
    :parameters (?who - hero ?what - item ?seller - merchant ?room - room)
    :precondition (and (at ?who ?room) (at ?seller ?room) (for-sale ?what))
    :effect (and (not (for-sale ?what)) (has ?who ?what))))
