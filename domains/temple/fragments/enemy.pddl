(define (fragment enemy)
  (:objects enemy1 - enemy)
  (:init (at enemy1 bad-loot-room)))
