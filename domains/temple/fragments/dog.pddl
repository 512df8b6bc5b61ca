(define (fragment dog)
  (:types animal - thing)
  (:objects spot - animal)
  (:predicates (petted ?pet - animal))
  (:init (at spot hallway))
  (:action pet
    :parameters (?who - hero ?pet - animal ?room - room)
    :precondition (and (at ?who ?room) (at ?pet ?room) (not (petted ?pet)))
    :effect (petted ?pet)))
