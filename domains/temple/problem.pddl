; The two loot rooms form a diamond between the hallway and the exit. Nobody comes back in.
(define (problem raid)
  (:domain temple)
  (:objects entrance hallway good-loot-room bad-loot-room exit - room
            illinois - hero
            pricey-artifact - artifact)
  (:init
    (connected entrance hallway) (connected hallway entrance)
    (connected hallway good-loot-room) (connected good-loot-room hallway)
    (connected hallway bad-loot-room) (connected bad-loot-room hallway)
    (connected good-loot-room exit)
    (connected bad-loot-room exit)
    (at illinois entrance)
    (at pricey-artifact good-loot-room))
  (:goal (and (has illinois pricey-artifact) (at illinois exit))))
