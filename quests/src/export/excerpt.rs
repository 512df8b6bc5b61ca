//! A part of a world as a task of its own, for other planners.

use questlab_pddl::Situation;
use questlab_pddl::lifted::{Effect, Formula, Model, ObjectId, Query, SymbolId, Term};
use std::collections::HashSet;

/// Decides the comparisons of numbers that nothing changes, since many planners take no numbers.
struct Folder<'m> {
    initial: Situation<'m>,
    changing: HashSet<SymbolId>,
}

impl Folder<'_> {
    fn formula(&self, formula: &mut Formula) {
        match formula {
            Formula::Compare(_, sides, _) => {
                let mut is_fixed = true;
                for side in sides.iter() {
                    side.for_each_fluent(&mut |atom| {
                        is_fixed &= !self.changing.contains(&atom.symbol)
                            && atom
                                .terms
                                .iter()
                                .all(|term| matches!(term, Term::Object(_)));
                    })
                }
                if is_fixed {
                    let holds = self.initial.is(true, formula, &mut Vec::new());
                    *formula = if holds {
                        Formula::And(Vec::new())
                    } else {
                        Formula::Or(Vec::new())
                    };
                }
            }
            Formula::Not(inner) | Formula::Exists(_, inner) | Formula::Forall(_, inner) => {
                self.formula(inner)
            }
            Formula::And(parts) | Formula::Or(parts) => {
                for part in parts.iter_mut() {
                    self.formula(part);
                }
            }
            Formula::Imply(sides) => {
                for side in sides.iter_mut() {
                    self.formula(side);
                }
            }
            Formula::Atom(_) | Formula::Equal(..) => {}
        }
    }

    fn effect(&self, effect: &mut Effect) {
        if let Effect::When(condition, _) = effect {
            self.formula(condition);
        }
        if let Effect::Chance(branches) = effect {
            for effect in branches.iter_mut().flat_map(|branch| &mut branch.effects) {
                self.effect(effect);
            }
        } else if let Effect::When(_, inner) | Effect::Forall(_, inner) = effect {
            for effect in inner.iter_mut() {
                self.effect(effect);
            }
        }
    }
}

/// The domain and problem text of a task with only these actions and objects. Its goal is
/// `goal` with these arguments. Objects that its formulas name are kept.
pub(crate) fn excerpt(
    model: &Model,
    has_action: impl Fn(&str) -> bool,
    has_object: impl Fn(&str) -> bool,
    goal: &Query,
    arguments: &[String],
) -> [String; 2] {
    let mut part = model.clone();
    part.actions.retain(|action| has_action(&action.name));
    let binding: Vec<_> = arguments
        .iter()
        .filter_map(|name| model.object_named(name))
        .collect();
    part.goal = goal.condition.bound(&binding).into_conjuncts();

    let mut folder = Folder {
        initial: Situation::initial(model),
        changing: HashSet::new(),
    };
    part.for_each_effect(|effect| {
        if let Effect::Update(_, fluent, _) = effect {
            folder.changing.insert(fluent.symbol);
        }
    });
    for action in &mut part.actions {
        for formula in &mut action.precondition {
            folder.formula(formula);
        }
        action.precondition =
            Formula::And(std::mem::take(&mut action.precondition)).into_conjuncts();
        for effect in &mut action.effects {
            folder.effect(effect);
        }
    }
    part.actions
        .retain(|action| !action.precondition.contains(&Formula::Or(Vec::new())));
    for formula in part
        .axioms
        .iter_mut()
        .map(|axiom| &mut axiom.body)
        .chain(&mut part.goal)
    {
        folder.formula(formula);
    }

    let uses = part.mark_constants();
    let is_kept =
        |object: ObjectId| uses.objects.contains(&object) || has_object(model.object_name(object));
    part.init
        .retain(|fact, _| fact.objects.iter().copied().all(is_kept));
    part.values.retain(|fluent, _| {
        uses.functions.contains(&fluent.symbol) && fluent.objects.iter().copied().all(is_kept)
    });
    if uses.functions.is_empty() {
        part.functions.clear();
    }
    [part.domain_pddl(), part.problem_pddl_with(is_kept)]
}
