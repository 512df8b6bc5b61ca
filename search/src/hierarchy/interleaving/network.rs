//! The tasks that are left, with their order. An argument stays open until a precondition binds it.

use indexmap::IndexSet;
use questlab_pddl::bits;
use questlab_pddl::hash::BuildWordHasher;
use questlab_pddl::hierarchy::Callee;
use questlab_pddl::lifted::{ObjectId, Term};
use std::cmp::Ordering;
use std::rc::Rc;

/// A set of objects, by its number among the [`Domains`].
pub(in crate::hierarchy) type Domain = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::hierarchy) struct Pending {
    pub(in crate::hierarchy) callee: Callee,
    /// A variable is an open argument.
    pub(in crate::hierarchy) terms: Rc<[Term]>,
    /// How far back in the list each task stands that must come right before it.
    pub(in crate::hierarchy) waits_for: Rc<[u32]>,
}

/// Subtasks take their task's place in the list, and variables are numbered as they come. So the
/// same decompositions give the same value in any order.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(in crate::hierarchy) struct TaskNetwork {
    pub(in crate::hierarchy) tasks: Vec<Pending>,
    /// What each open argument may be.
    pub(in crate::hierarchy) open: Vec<Domain>,
}

#[derive(Default)]
pub(in crate::hierarchy) struct Domains(IndexSet<Vec<u64>, BuildWordHasher>);

impl Domains {
    /// `None` if it is empty.
    pub(in crate::hierarchy) fn of(&mut self, objects: Vec<u64>) -> Option<Domain> {
        objects
            .iter()
            .any(|&word| word != 0)
            .then(|| self.0.insert_full(objects).0 as Domain)
    }

    pub(in crate::hierarchy) fn objects(&self, domain: Domain) -> &[u64] {
        &self.0[domain as usize]
    }

    fn first(&self, domain: Domain) -> ObjectId {
        let objects = self.objects(domain);
        ObjectId::new(
            (0..)
                .find(|&object| bits::contains(objects, object))
                .expect("a domain is not empty"),
        )
    }
}

/// Open arguments, as a move binds them to objects and to each other.
#[derive(Clone)]
pub(in crate::hierarchy) struct Bindings {
    domains: Vec<Domain>,
    values: Vec<Option<Term>>,
}

impl Bindings {
    pub(in crate::hierarchy) fn new(open: &[Domain]) -> Self {
        Self {
            domains: open.to_vec(),
            values: vec![None; open.len()],
        }
    }

    pub(in crate::hierarchy) fn add(&mut self, domain: Domain) -> Term {
        self.domains.push(domain);
        self.values.push(None);
        Term::Variable(self.values.len() - 1)
    }

    pub(in crate::hierarchy) fn resolve(&self, mut term: Term) -> Term {
        while let Some(value) = term.slot().and_then(|slot| self.values[slot]) {
            term = value;
        }
        term
    }

    /// Keeps a term within some objects. `None` if it cannot be one of them.
    pub(in crate::hierarchy) fn restrict(
        &mut self,
        term: Term,
        objects: &[u64],
        domains: &mut Domains,
    ) -> Option<()> {
        match self.resolve(term) {
            Term::Object(object) => bits::contains(objects, object.index()).then_some(()),
            Term::Variable(slot) => {
                let own = domains.objects(self.domains[slot]);
                if own
                    .iter()
                    .zip(objects)
                    .any(|(own, other)| own & !other != 0)
                {
                    self.domains[slot] = domains.of(own
                        .iter()
                        .zip(objects)
                        .map(|(own, other)| own & other)
                        .collect())?;
                }
                Some(())
            }
        }
    }

    /// `None` if they cannot be the same.
    pub(in crate::hierarchy) fn unify(
        &mut self,
        one: Term,
        other: Term,
        domains: &mut Domains,
    ) -> Option<()> {
        match (self.resolve(one), self.resolve(other)) {
            (one, other) if one == other => Some(()),
            (Term::Variable(slot), value) | (value, Term::Variable(slot)) => {
                let objects = domains.objects(self.domains[slot]).to_vec();
                self.restrict(value, &objects, domains)?;
                self.values[slot] = Some(value);
                Some(())
            }
            _ => None,
        }
    }

    /// The network with these tasks, and what each variable has become in it. One that no task has
    /// any more gets any of its objects.
    pub(in crate::hierarchy) fn close(
        &self,
        mut tasks: Vec<Pending>,
        domains: &Domains,
    ) -> (TaskNetwork, Vec<Term>) {
        let mut numbers = vec![None; self.values.len()];
        let mut open = Vec::new();
        for task in tasks
            .iter_mut()
            .filter(|task| task.terms.iter().any(|term| term.slot().is_some()))
        {
            let renumbered = |&term: &Term| match self.resolve(term) {
                Term::Variable(slot) => Term::Variable(*numbers[slot].get_or_insert_with(|| {
                    open.push(self.domains[slot]);
                    open.len() - 1
                })),
                object => object,
            };
            let terms: Vec<_> = task.terms.iter().map(renumbered).collect();
            if *task.terms != terms[..] {
                task.terms = terms.into();
            }
        }
        let outcome = |slot| match self.resolve(Term::Variable(slot)) {
            Term::Variable(slot) => numbers[slot].map_or_else(
                || Term::Object(domains.first(self.domains[slot])),
                Term::Variable,
            ),
            object => object,
        };
        let outcomes = (0..self.values.len()).map(outcome).collect();
        (TaskNetwork { tasks, open }, outcomes)
    }
}

impl TaskNetwork {
    /// The positions of the tasks that wait for nothing.
    pub(in crate::hierarchy) fn ready(&self) -> impl Iterator<Item = usize> {
        (0..self.tasks.len()).filter(|&position| self.tasks[position].waits_for.is_empty())
    }

    /// The tasks, with subtasks in the place of one that is ready. What waited for it waits for the
    /// last of them, which stand at these positions among them.
    pub(in crate::hierarchy) fn replacing(
        &self,
        position: usize,
        subtasks: Vec<Pending>,
        last: &[usize],
    ) -> Vec<Pending> {
        let count = subtasks.len();
        let mut tasks = Vec::with_capacity(self.tasks.len() + count);
        tasks.extend_from_slice(&self.tasks[..position]);
        tasks.extend(subtasks);
        for (gap, task) in (1..).zip(&self.tasks[position + 1..]) {
            let mut task = task.clone();
            if task.waits_for.iter().any(|&distance| distance >= gap) {
                let mut distances = Vec::new();
                for &distance in task.waits_for.iter() {
                    match distance.cmp(&gap) {
                        Ordering::Less => distances.push(distance),
                        Ordering::Equal => {
                            distances.extend(last.iter().map(|&at| gap + (count - at) as u32 - 1))
                        }
                        Ordering::Greater => distances.push(distance + count as u32 - 1),
                    }
                }
                distances.sort_unstable();
                task.waits_for = distances.into();
            }
            tasks.push(task);
        }
        tasks
    }

    /// About the memory that it takes.
    pub(in crate::hierarchy) fn bytes(&self) -> usize {
        200 + size_of_val(&self.tasks[..]) + 40 * self.open.len()
    }
}
