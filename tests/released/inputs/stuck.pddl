; One world: its objects, how it starts, and the goal.
(define (problem errand)
  (:domain village)
  (:objects home village forest - place
            bread berries - item)
  (:init
    (hero-at home)
    (path village home)
    (path village forest)
    (path forest village)
    (lies bread village)
    (lies berries forest))
  (:goal (and (has bread) (hero-at home))))
