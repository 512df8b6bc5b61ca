; Each villager is content with one of a few pairs of goods, and there is one of each good.
(define (domain supplies)
  (:requirements :strips :typing)
  (:types place good villager)
  (:predicates (at ?p - place) (path ?a ?b - place) (lives ?v - villager ?p - place)
               (lies ?g - good ?p - place) (has ?g - good) (unspent ?g - good)
               (accepts ?v - villager ?a ?b - good) (paid ?v - villager ?a ?b - good)
               (waiting ?v - villager) (content ?v - villager))

  (:action walk
    :parameters (?from ?to - place)
    :precondition (and (at ?from) (path ?from ?to))
    :effect (and (not (at ?from)) (at ?to)))
  (:action pick
    :parameters (?good - good ?here - place)
    :precondition (and (at ?here) (lies ?good ?here))
    :effect (and (has ?good) (not (lies ?good ?here))))
  (:action pay
    :parameters (?who - villager ?a ?b - good ?here - place)
    :precondition (and (at ?here) (lives ?who ?here) (waiting ?who) (accepts ?who ?a ?b) (has ?a) (has ?b))
    :effect (and (content ?who) (paid ?who ?a ?b) (not (waiting ?who))
                 (not (has ?a)) (not (has ?b)) (not (unspent ?a)) (not (unspent ?b))))

  (:action satisfy
    :parameters (?who - villager ?a ?b - good)
    :precondition (and (waiting ?who) (accepts ?who ?a ?b) (unspent ?a) (unspent ?b))
    :effect (and (content ?who) (not (waiting ?who)) (not (unspent ?a)) (not (unspent ?b)))))
