(define (fragment skylight)
  (:objects roof - room)
  (:init (door vault roof) (door roof street)))
