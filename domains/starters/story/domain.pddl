; A lighthouse stands dark. Nobody lifts a finger without a reason of their own.
(define (domain lighthouse)
  (:requirements :adl :intentionality)
  (:types person place thing)
  (:constants oil purse - thing tower - place)
  (:predicates
    (at ?who - person ?where - place) (road ?from ?to - place)
    (has ?who - person ?what - thing)
    (keeps-light ?who - person) (minds-shop ?who - person) (lit) (stormy))

  ; With no :agents, this just happens. It gives the keeper a goal.
  (:action storm-rises
    :precondition (not (stormy))
    :effect (and (stormy) (forall (?who - person) (when (keeps-light ?who) (intends ?who (lit))))))

  (:action walk
    :parameters (?who - person ?from ?to - place)
    :precondition (and (at ?who ?from) (road ?from ?to) (not (minds-shop ?who)))
    :effect (and (not (at ?who ?from)) (at ?who ?to))
    :agents (?who))

  (:action give-oil
    :parameters (?keeper ?seller - person ?where - place)
    :precondition (and (at ?keeper ?where) (at ?seller ?where) (keeps-light ?keeper) (minds-shop ?seller)
      (has ?seller oil))
    :effect (and (not (has ?seller oil)) (has ?keeper oil))
    :agents (?keeper ?seller))

  (:action buy-oil
    :parameters (?keeper ?seller - person ?where - place)
    :precondition (and (at ?keeper ?where) (at ?seller ?where) (keeps-light ?keeper) (minds-shop ?seller)
      (has ?seller oil) (has ?keeper purse))
    :effect (and (not (has ?seller oil)) (has ?keeper oil) (not (has ?keeper purse)) (has ?seller purse))
    :agents (?keeper ?seller))

  (:action light-lamp
    :parameters (?who - person)
    :precondition (and (keeps-light ?who) (at ?who tower) (has ?who oil))
    :effect (and (not (has ?who oil)) (lit))
    :agents (?who)))
