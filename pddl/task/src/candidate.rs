//! A lifted candidate for an invariant (Helmert 2009, section 5), such as "each ball is in one room
//! or one gripper".
//!
//! Its *parameters* are what it speaks of each of, here the ball. The facts that agree on them form
//! a group, of which at most one should hold.

/// An atom with one object or variable in many places has no more placements than this.
const MAX_PLACEMENTS: usize = 20_000;

/// A predicate, and where the candidate's parameters stand in it. At most one argument is left.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    /// The predicate's position in the model.
    pub predicate: usize,
    /// For each parameter, its position among the arguments.
    pub positions: Vec<usize>,
}

/// Its parts are sorted, with each predicate once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Candidate(Vec<Part>);

impl Part {
    /// The values of the parameters in an atom of its predicate.
    pub fn key<T: Copy>(&self, arguments: &[T]) -> Vec<T> {
        self.positions.iter().map(|&at| arguments[at]).collect()
    }
}

impl Candidate {
    /// Those with one part: each argument is left in turn, and then none.
    pub fn of_predicate(predicate: usize, arity: usize) -> impl Iterator<Item = Self> {
        (0..=arity).map(move |counted| {
            let positions = (0..arity).filter(|&position| position != counted).collect();
            Self(vec![Part {
                predicate,
                positions,
            }])
        })
    }

    /// Its parts.
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// The part for a predicate, if it has one.
    pub fn part(&self, predicate: usize) -> Option<&Part> {
        self.0.iter().find(|part| part.predicate == predicate)
    }

    /// Each way to add a part so that an atom with these arguments joins the group of `key`.
    pub fn refinements<T: PartialEq>(
        &self,
        key: &[T],
        predicate: usize,
        arguments: &[T],
    ) -> Vec<Self> {
        if arguments.len() > key.len() + 1 || self.part(predicate).is_some() {
            return Vec::new();
        }
        let with = |positions| {
            canonical(
                [
                    &self.0[..],
                    &[Part {
                        predicate,
                        positions,
                    }],
                ]
                .concat(),
            )
        };
        placements(key, arguments).into_iter().map(with).collect()
    }
}

fn canonical(mut parts: Vec<Part>) -> Candidate {
    parts.sort();
    let mut order: Vec<_> = (0..parts[0].positions.len()).collect();
    order.sort_by_key(|&parameter| parts[0].positions[parameter]);
    for part in &mut parts {
        part.positions = order
            .iter()
            .map(|&parameter| part.positions[parameter])
            .collect();
    }
    Candidate(parts)
}

/// Every way to find `key` at different positions of `arguments`.
fn placements<T: PartialEq>(key: &[T], arguments: &[T]) -> Vec<Vec<usize>> {
    let mut found = vec![Vec::new()];
    for value in key {
        let extend = |taken: &Vec<usize>| {
            let free =
                (0..arguments.len()).filter(|at| arguments[*at] == *value && !taken.contains(at));
            free.map(|at| [&taken[..], &[at]].concat())
                .collect::<Vec<_>>()
        };
        found = found.iter().flat_map(extend).take(MAX_PLACEMENTS).collect();
    }
    found
}
