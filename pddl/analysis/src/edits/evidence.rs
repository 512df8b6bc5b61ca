//! What the plans of an edited domain tell of the edits.

use super::edit::{ActionEdit, Clause, EditKind};
use crate::invariants::Branch;
use crate::ranking::{Sign, Signs};
use questlab_pddl::lifted::Model;
use questlab_pddl::{Situation, Step};

/// Each plan works in its model, which has the edits.
pub(crate) fn plan_signs<'p>(
    edits: &[ActionEdit],
    plans: impl IntoIterator<Item = (&'p Model, &'p [Step])>,
) -> Signs {
    let mut tested = 0;
    let mut held = 0;
    let mut idle = Vec::new();
    for (model, steps) in plans {
        let mut situation = Situation::initial(model);
        for step in steps {
            let is_own =
                |edit: &&ActionEdit| *model.actions[edit.action.index()].name == *step.action;
            let own: Vec<_> = edits.iter().filter(is_own).collect();
            if !own.is_empty()
                && let Ok((action, mut binding)) = model.resolve_partly(step)
                && binding.len() == action.parameters.len()
                && std::ptr::eq(action, &model.actions[own[0].action.index()])
            {
                for edit in own
                    .iter()
                    .filter(|edit| edit.kind == EditKind::Remove && edit.action == own[0].action)
                {
                    if let Clause::Precondition(formula) = &edit.clause {
                        tested += 1;
                        held += i32::from(situation.is(true, formula, &mut binding));
                    }
                }
                let branch = Branch::unconditional(action);
                let adds = branch.gained().map(|atom| (atom, true));
                for (atom, value) in adds.chain(branch.lost().map(|atom| (atom, false))) {
                    let effect = (own[0].action, atom, value);
                    if situation.holds(&atom.bind(&binding)) == value && !idle.contains(&effect) {
                        idle.push(effect);
                    }
                }
            }
            if situation.take(step).is_err() {
                break;
            }
        }
    }
    let mut signs = Signs::default();
    signs.show(Sign::OftenHeld, f64::from(held) / f64::from(tested.max(1)));
    signs.show(Sign::IdleEffects, idle.len() as f64);
    signs
}
