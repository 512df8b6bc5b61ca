//! PDDL text to a lifted [`Model`], and that to a ground [`Task`] with bitset states.

pub use questlab_analysis::difference::{Divergence, DivergenceKind};
pub use questlab_analysis::edits::{DomainEdit, EditKind, Part};
pub use questlab_analysis::repair::{Example, Expected};
pub use questlab_analysis::{Cause, Explanation, Repair, lints};
pub use questlab_pddl::{
    Cancellation, Diagnostic, Disk, Error, ErrorKind, Evaluation, Excerpt, Failure, Files, Fix,
    Fragment, Location, PlanText, PolicyRule, PolicyRules, PolicyVerdict, Printer, Query,
    QueryText, ReadOptions, Reason, Severity, Source, Step, StoryText, Verdict,
};
pub use questlab_task::{FactId, GroundOptions, OpId, Policy, State, StateRef};

/// ```
/// use questlab::pddl::{Model, PlanText, ReadOptions, Source, Step, Verdict};
///
/// let domain = "(define (domain lamp) (:predicates (lit)) (:action light :effect (lit)))";
/// let problem = "(define (problem dark) (:domain lamp) (:goal (lit)))";
/// let [domain, problem] = [domain, problem].map(|text| Source::new("text", text));
/// let model = Model::read(&domain, &problem, &ReadOptions::default())?;
/// let plan = PlanText::new([Step::new("light", [""; 0])]);
/// assert_eq!(model.validate(&plan), Verdict::Valid(1.0));
/// # Ok::<(), questlab::pddl::Error>(())
/// ```
pub use questlab_pddl::Model;

/// ```
/// use questlab::pddl::{GroundOptions, Task};
///
/// let temple = questlab::domains::Space::open("temple")?;
/// let model = temple.compose(&temple.parse_genome("klr")?)?;
/// let task = Task::ground(&model, &[], &GroundOptions::default())?;
/// let mut state = task.initial_state();
/// let mut applicable = Vec::new();
/// task.applicable(state.view(), &mut applicable);
/// task.apply(&mut state, applicable[0]);
/// assert_ne!(state, task.initial_state());
/// # Ok::<(), questlab::pddl::Error>(())
/// ```
pub use questlab_task::Task;

/// The parts of a [`Model`], to read, to build and to change. A name is an id, and a variable is
/// its position in the scope, counted from the action's first parameter.
///
/// ```
/// use questlab::pddl::Model;
/// use questlab::pddl::lifted::{Action, Atom, Effect, Term, TypeId, Variable};
///
/// let mut model = Model::new("lamps", "dark")?;
/// let lamp = vec![Variable::new("?lamp", TypeId::OBJECT)];
/// let lit = model.add_predicate("lit", lamp.clone())?;
/// let mut light = Action::new("light", lamp);
/// light.effects.push(Effect::Add(Atom::new(lit, [Term::Variable(0)])));
/// model.add_action(light)?;
/// model.check()?;
/// assert!(model.domain_pddl().contains("(:action light"));
/// # Ok::<(), questlab::pddl::Error>(())
/// ```
pub mod lifted {
    pub use questlab_pddl::lifted::{
        Action, ActionId, ActionPreference, Arithmetic, Atom, Attitude, AttitudeKind, Axiom,
        Branch, Change, Comparator, Constraint, Effect, Expression, Formula, GroundAction,
        GroundAtom, Measure, Metric, Modality, Name, Object, ObjectId, Preference, Signature, Span,
        Stated, SymbolId, Term, Type, TypeId, Variable,
    };
}

/// The successors of a state, found without grounding.
pub mod successors {
    pub use questlab_pddl::successors::{Facts, LiftedState, Successor};

    /// ```
    /// use questlab::pddl::successors::Successors;
    ///
    /// let temple = questlab::domains::Space::open("temple")?;
    /// let model = temple.compose(&temple.parse_genome("klr")?)?;
    /// let mut successors = Successors::new(&model)?;
    /// let start = successors.initial_state();
    /// for next in successors.of(&start) {
    ///     println!("{} costs {}", model.step(&next.action), next.cost);
    /// }
    /// assert!(successors.open_goals(&start) > 0);
    /// # Ok::<(), questlab::pddl::Error>(())
    /// ```
    pub use questlab_pddl::successors::Successors;
}

/// HDDL: tasks, methods, and the plans that break them down.
pub mod hierarchy {
    pub use questlab_pddl::HierarchicalPlan;
    pub use questlab_pddl::hierarchy::{
        Callee, Decomposition, DecompositionNode, Hierarchy, Method, MethodId, Network, Networks,
        Problem, Refinement, Subtask, TaskId,
    };
}

/// The parts of a ground [`Task`].
pub mod task {
    pub use questlab_pddl::lifted::{Arithmetic, Change, Comparator};
    pub use questlab_task::{
        Comparison, Condition, Effect, Expression, FluentId, Literal, Operator, QueryInstance,
        Rule, Sum, Test, Update,
    };
}

/// A task over finite-domain variables, with its mutexes.
pub mod finite {
    pub use questlab_task::finite::{FiniteOperator, FiniteTask, ValueId, VariableId};
}
