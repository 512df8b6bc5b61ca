; A floor crumbles behind the hero. Each vault has three ways out, and each takes two runes.
(define (domain vaults)
  (:requirements :strips :typing)
  (:types cell rune vault way)
  (:constants gate stair well - way)
  (:predicates (at ?c - cell) (path ?a ?b - cell) (firm ?c - cell) (lies ?r - rune ?c - cell) (has ?r - rune)
               (begins ?v - vault ?c - cell) (leads ?v - vault ?next - cell)
               (exit ?v - vault ?w - way ?c - cell ?a ?b - rune) (left ?v - vault ?w - way))

  (:action step
    :parameters (?from ?to - cell)
    :precondition (and (at ?from) (path ?from ?to) (firm ?to))
    :effect (and (not (at ?from)) (at ?to) (not (firm ?to))))
  (:action take
    :parameters (?rune - rune ?here - cell)
    :precondition (and (at ?here) (lies ?rune ?here))
    :effect (and (has ?rune) (not (lies ?rune ?here))))
  (:action leave
    :parameters (?vault - vault ?way - way ?here - cell ?a ?b - rune ?next - cell)
    :precondition (and (at ?here) (exit ?vault ?way ?here ?a ?b) (has ?a) (has ?b) (leads ?vault ?next))
    :effect (and (left ?vault ?way) (not (at ?here)) (at ?next)))

  (:action cross
    :parameters (?vault - vault ?entry ?next - cell)
    :precondition (and (at ?entry) (begins ?vault ?entry) (leads ?vault ?next))
    :effect (and (not (at ?entry)) (at ?next))))
