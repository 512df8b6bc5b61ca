; Each copy has its own number and place.
(define (fragment coin)
  (:objects coin{n} - item)
  (:init (lies coin{n} {place})))
