(define (fragment quince)
  (:objects quince-{n} - fruit)
  (:init (grows quince-{n} {place})))
