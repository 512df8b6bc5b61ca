(define (fragment secret-room)
  (:objects secret-room - room)
  (:init (connected good-loot-room secret-room) (connected secret-room good-loot-room)))
