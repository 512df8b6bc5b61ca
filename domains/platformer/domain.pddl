; A course is a chain of ledges, with forks. Each challenge has a type, such as gap-2.
(define (domain platformer)
  (:requirements :adl :numeric-fluents)
  (:types ledge challenge - object gap spikes enemy - challenge)
  (:predicates (at ?l - ledge) (connected ?from ?to - ledge) (across ?c - challenge ?from ?to - ledge)
               (pickup ?l - ledge) (checkpoint ?l - ledge))
  ; `at-stake` is the difficulty that was crossed since the last checkpoint.
  (:functions (difficulty ?c - challenge) (at-stake))

  (:action run
    :parameters (?from ?to - ledge)
    :precondition (and (at ?from) (connected ?from ?to))
    :effect (and (not (at ?from)) (at ?to)))

  (:action jump
    :parameters (?c - gap ?from ?to - ledge)
    :precondition (and (at ?from) (across ?c ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (at-stake) (difficulty ?c))))

  (:action dodge
    :parameters (?c - spikes ?from ?to - ledge)
    :precondition (and (at ?from) (across ?c ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (at-stake) (difficulty ?c))))

  (:action stomp
    :parameters (?c - enemy ?from ?to - ledge)
    :precondition (and (at ?from) (across ?c ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (at-stake) (difficulty ?c))))

  (:action grab
    :parameters (?l - ledge)
    :precondition (and (at ?l) (pickup ?l))
    :effect (not (pickup ?l)))

  (:action save
    :parameters (?l - ledge)
    :precondition (and (at ?l) (checkpoint ?l))
    :effect (and (not (checkpoint ?l)) (assign (at-stake) 0))))
