(define (fragment vent)
  (:objects vent - room)
  (:init (door office vent) (door vent office) (door vent vault) (door vault vent)))
