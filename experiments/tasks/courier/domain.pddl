; A courier with two hands takes parcels from town to town. Roads differ in length.
(define (domain courier)
  (:requirements :typing :action-costs)
  (:types town parcel hand)
  (:predicates (in ?t - town) (road ?a ?b - town) (at ?p - parcel ?t - town)
               (holds ?h - hand ?p - parcel) (empty ?h - hand))
  (:functions (length ?a ?b - town) (total-cost))
  (:action ride
    :parameters (?from ?to - town)
    :precondition (and (in ?from) (road ?from ?to))
    :effect (and (not (in ?from)) (in ?to) (increase (total-cost) (length ?from ?to))))
  (:action take
    :parameters (?p - parcel ?t - town ?h - hand)
    :precondition (and (in ?t) (at ?p ?t) (empty ?h))
    :effect (and (not (at ?p ?t)) (not (empty ?h)) (holds ?h ?p) (increase (total-cost) 1)))
  (:action leave
    :parameters (?p - parcel ?t - town ?h - hand)
    :precondition (and (in ?t) (holds ?h ?p))
    :effect (and (not (holds ?h ?p)) (empty ?h) (at ?p ?t) (increase (total-cost) 1))))
