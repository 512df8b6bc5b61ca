; Tiles in a square frame, which slide into its one gap.
(define (domain sliding)
  (:requirements :typing)
  (:types tile place)
  (:predicates (on ?t - tile ?p - place) (gap ?p - place) (beside ?a ?b - place))
  (:action slide
    :parameters (?t - tile ?from ?to - place)
    :precondition (and (on ?t ?from) (gap ?to) (beside ?from ?to))
    :effect (and (not (on ?t ?from)) (not (gap ?to)) (on ?t ?to) (gap ?from))))
