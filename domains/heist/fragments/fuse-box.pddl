(define (fragment fuse-box)
  (:action cut-power
    :precondition (and (thief-in office) (exists (?room - room) (watches watchman ?room)))
    :effect (forall (?room - room) (not (watches watchman ?room)))))
