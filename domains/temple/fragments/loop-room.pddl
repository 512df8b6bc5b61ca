(define (fragment loop-room)
  (:objects loop-room - room)
  (:init (connected entrance loop-room) (connected loop-room entrance)
         (connected loop-room hallway) (connected hallway loop-room)))
