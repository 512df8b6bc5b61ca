(define (fragment hidden-loot-room)
  (:objects hidden-loot-room - room)
  (:init (connected hallway hidden-loot-room) (connected hidden-loot-room hallway)
         (connected hidden-loot-room exit)))
