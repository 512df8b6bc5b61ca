(define (fragment bridge)
  (:init (path hill home)))
