(define (fragment flood)
  (:init (flooded ford)))
