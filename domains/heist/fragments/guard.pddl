(define (fragment guard)
  (:objects watchman - guard)
  (:init (watches watchman {place})))
