(define (problem museum)
  (:domain heist)
  (:objects lobby gallery office vault street - room
            diamond - loot)
  (:init
    (door lobby gallery) (door gallery lobby)
    (door lobby office) (door office lobby)
    (door gallery vault) (door vault gallery)
    (door lobby street)
    (thief-in lobby)
    (lies diamond vault))
  (:goal (and (stolen diamond) (thief-in street))))
