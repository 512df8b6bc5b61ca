(define (fragment yarn)
  (:types thread - item)
  (:objects yarn - thread)
  (:predicates (marked ?room - room))
  (:init (has illinois yarn))
  (:action unspool
    :parameters (?who - hero ?thread - thread ?room - room)
    :precondition (and (at ?who ?room) (has ?who ?thread) (not (marked ?room)))
    :effect (marked ?room)))
