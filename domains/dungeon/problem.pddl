; What every map shares. The legend adds the tiles.
(define (problem delve)
  (:domain dungeon)
  (:init (= (health) 6))
  (:goal (escaped)))
