(define (fragment fedora)
  (:types hat - item)
  (:objects fedora - hat)
  (:init (has illinois fedora)))
