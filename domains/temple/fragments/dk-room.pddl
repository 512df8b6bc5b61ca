(define (fragment dk-room)
  (:objects dk-room - room)
  (:init (connected entrance dk-room) (connected dk-room entrance)))
