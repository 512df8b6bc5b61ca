(define (fragment cheap-artifact)
  (:objects cheap-artifact - artifact)
  (:init (at cheap-artifact bad-loot-room)))
