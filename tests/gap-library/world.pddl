(define (problem gap) (:domain gap) (:init (bottle)) (:goal (and)))
