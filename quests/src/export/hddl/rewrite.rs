//! Replaces the comparisons in formulas, and simplifies what is left.

use questlab_pddl::hierarchy::Hierarchy;
use questlab_pddl::lifted::{Comparator, Effect, Expression, Formula, Variable};

/// Gives what stands for a comparison among these variables, if anything does.
pub(super) type Replace<'r> =
    dyn FnMut(Comparator, &[Expression; 2], &[Variable]) -> Option<Formula> + 'r;

fn value_of(formula: &Formula) -> Option<bool> {
    [true, false]
        .into_iter()
        .find(|&holds| *formula == Formula::constant(holds))
}

/// The parts of a conjunction or of a disjunction, with none of the same kind among them.
fn flattened(parts: impl Iterator<Item = Formula>, is_conjunction: bool) -> Vec<Formula> {
    let mut flat = Vec::new();
    for part in parts {
        match part {
            Formula::And(inner) if is_conjunction => flat.extend(inner),
            Formula::Or(inner) if !is_conjunction => flat.extend(inner),
            part if value_of(&part).is_some() => return vec![part],
            part => flat.push(part),
        }
    }
    flat
}

fn formula(old: &Formula, scope: &[Variable], replace: &mut Replace<'_>) -> Formula {
    let mut within =
        |bound: &[Variable], body| Box::new(formula(body, &[scope, bound].concat(), replace));
    match old {
        Formula::Atom(_) | Formula::Equal(..) => old.clone(),
        Formula::Exists(bound, body) => Formula::Exists(bound.clone(), within(bound, body)),
        Formula::Forall(bound, body) => Formula::Forall(bound.clone(), within(bound, body)),
        Formula::Not(inner) => {
            let inner = within(&[], inner);
            value_of(&inner).map_or(Formula::Not(inner), |holds| Formula::constant(!holds))
        }
        Formula::Imply(sides) => {
            let [condition, consequence] = (**sides).clone();
            formula(
                &Formula::Or(vec![Formula::Not(condition.into()), consequence]),
                scope,
                replace,
            )
        }
        Formula::Compare(comparator, sides, _) => {
            replace(*comparator, sides, scope).unwrap_or_else(|| old.clone())
        }
        Formula::And(parts) | Formula::Or(parts) => {
            let is_conjunction = matches!(old, Formula::And(_));
            let mut parts = flattened(
                parts.iter().map(|part| formula(part, scope, replace)),
                is_conjunction,
            );
            match parts.len() {
                1 => parts.remove(0),
                _ if is_conjunction => Formula::And(parts),
                _ => Formula::Or(parts),
            }
        }
    }
}

pub(super) fn conjunction(parts: &mut Vec<Formula>, scope: &[Variable], replace: &mut Replace<'_>) {
    *parts = flattened(parts.iter().map(|part| formula(part, scope, replace)), true);
}

fn condition(old: &mut Formula, scope: &[Variable], replace: &mut Replace<'_>) {
    *old = formula(old, scope, replace);
}

pub(super) fn effects(list: &mut Vec<Effect>, scope: &[Variable], replace: &mut Replace<'_>) {
    for effect in std::mem::take(list) {
        match effect {
            Effect::When(mut when, mut inner) => {
                condition(&mut when, scope, replace);
                effects(&mut inner, scope, replace);
                match value_of(&when) {
                    Some(true) => list.extend(inner),
                    Some(false) => {}
                    None => list.push(Effect::When(when, inner)),
                }
            }
            Effect::Forall(bound, mut inner) => {
                effects(&mut inner, &[scope, &bound].concat(), replace);
                list.push(Effect::Forall(bound, inner));
            }
            plain => list.push(plain),
        }
    }
}

/// Every condition of a hierarchy.
pub(super) fn all(
    Hierarchy {
        model, networks, ..
    }: &mut Hierarchy,
    replace: &mut Replace<'_>,
) {
    for action in &mut model.actions {
        conjunction(&mut action.precondition, &action.parameters, replace);
        effects(&mut action.effects, &action.parameters, replace);
    }
    for network in networks
        .methods
        .values_mut()
        .map(|method| &mut method.network)
    {
        conjunction(&mut network.precondition, &network.variables, replace);
    }
    for axiom in &mut model.axioms {
        condition(&mut axiom.body, &axiom.parameters, replace);
    }
    conjunction(&mut model.goal, &[], replace);
}
