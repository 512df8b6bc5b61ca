(define (fragment shortcut)
  (:init (path forest home)))
