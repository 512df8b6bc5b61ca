; The three answers of the paper's section 6.1.2, which leave one kind of player with none.
(define (domain gap)
  (:requirements :adl :numeric-fluents)
  (:predicates (bottle) (asked) (cured) (refused))
  (:functions (mean-agreeableness) (mean-neuroticism))
  (:action cure :precondition (bottle) :effect (cured))
  (:action break-bottle :precondition (bottle) :effect (not (bottle)))
  (:action ask :effect (asked))
  (:action give :precondition (and (asked) (>= (mean-agreeableness) 0.5)) :effect (cured))
  (:action not-give
    :precondition (and (asked) (< (mean-agreeableness) 0.5) (< (mean-neuroticism) 0.5))
    :effect (refused))
  (:action kick-out
    :precondition (and (asked) (< (mean-agreeableness) -0.5) (>= (mean-neuroticism) 0.5))
    :effect (refused)))
