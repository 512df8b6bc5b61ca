; The rules: what there can be, and what the hero can do.
(define (domain village)
  (:requirements :strips :typing)
  (:types place item)
  (:predicates
    (hero-at ?here - place)
    (path ?from ?to - place)
    (lies ?what - item ?here - place)
    (has ?what - item))

  (:action walk
    :parameters (?from ?to - place)
    :precondition (and (hero-at ?from) (path ?from ?to))
    :effect (and (not (hero-at ?from)) (hero-at ?to)))

  (:action take
    :parameters (?what - item ?here - place)
    :precondition (and (hero-at ?here) (lies ?what ?here))
    :effect (and (not (lies ?what ?here)) (has ?what))))
