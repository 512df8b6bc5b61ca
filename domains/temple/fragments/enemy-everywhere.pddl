(define (fragment enemy-everywhere)
  (:objects enemy1 - enemy)
  (:init (at enemy1 entrance) (at enemy1 hallway) (at enemy1 good-loot-room)
         (at enemy1 bad-loot-room) (at enemy1 exit)))
