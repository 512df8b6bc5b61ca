(define (problem raid)
  (:domain temple)
  (:objects
    entrance - room
    hallway - room
    good-loot-room - room
    bad-loot-room - room
    exit - room
    illinois - hero
    pricey-artifact - artifact
    coffin - container
    coffin-artifact - artifact
    spot - animal)
  (:init
    (connected entrance hallway)
    (connected hallway entrance)
    (connected hallway good-loot-room)
    (connected good-loot-room hallway)
    (connected hallway bad-loot-room)
    (connected bad-loot-room hallway)
    (connected good-loot-room exit)
    (connected bad-loot-room exit)
    (at illinois entrance)
    (at pricey-artifact good-loot-room)
    (at coffin good-loot-room)
    (closed coffin)
    (inside coffin-artifact coffin)
    (at spot hallway))
  (:goal (and
    (has illinois pricey-artifact)
    (at illinois exit))))
