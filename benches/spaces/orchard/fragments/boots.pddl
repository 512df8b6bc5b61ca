(define (fragment boots)
  (:init (boots-at barn)))
