(define (fragment painting)
  (:objects painting{n} - loot)
  (:init (lies painting{n} {place})))
