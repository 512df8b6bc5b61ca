; How the story starts. The goals are in quests.toml.
(define (problem evening)
  (:domain errand)
  (:init (has-coin))
  (:goal (and)))
