(define (fragment more-enemies)
  (:objects enemy2 enemy3 - enemy)
  (:init (at enemy2 hallway) (at enemy3 bad-loot-room)))
