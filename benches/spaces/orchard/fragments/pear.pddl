(define (fragment pear)
  (:objects pear-{n} - fruit)
  (:init (grows pear-{n} {place}) (sweet pear-{n})))
