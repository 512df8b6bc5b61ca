(define (fragment rose)
  (:objects rose-{n} - flower)
  (:init (blooms rose-{n})))
