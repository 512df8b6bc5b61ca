(define (fragment lily)
  (:objects lily-{n} - flower)
  (:init (blooms lily-{n})))
