//! Actions with a parameter that stands for a goal, written out once for each form that the goal can take.
//!
//! `order` becomes `(order ? ? (loves ? ?))` and its like, whose parameters are those of the goal too.

use super::attitudes::EXPRESSION;
use crate::collections::hash::SymbolSet;
use crate::input::diagnostic::Diagnostic;
use crate::lifted::{Action, Atom, Effect, Formula, Model, ObjectId, Term, TypeId, Variable};
use crate::print::{HOLE, Printer, list};
use std::borrow::Cow;

/// Several such parameters multiply an action's forms.
const MAX_ACTIONS: usize = 20_000;
/// Marks the parameter that is being replaced.
const REPLACED: Term = Term::Variable(usize::MAX);

/// A goal in which each term is a variable of its own.
struct Form {
    variables: Vec<Variable>,
    goal: Formula,
    /// The values of the variables, if they are fixed.
    objects: Vec<ObjectId>,
}

fn for_each_atom(formula: &mut Formula, visit: &mut impl FnMut(&mut Atom)) {
    match formula {
        Formula::Atom(atom) => visit(atom),
        Formula::Equal(..) | Formula::Compare(..) => {}
        Formula::Not(inner) | Formula::Exists(_, inner) | Formula::Forall(_, inner) => {
            for_each_atom(inner, visit)
        }
        Formula::And(parts) | Formula::Or(parts) => {
            parts.iter_mut().for_each(|it| for_each_atom(it, visit))
        }
        Formula::Imply(sides) => sides.iter_mut().for_each(|it| for_each_atom(it, visit)),
    }
}

fn for_each_effect_atom(effects: &mut [Effect], visit: &mut impl FnMut(&mut Atom)) {
    for effect in effects {
        match effect {
            Effect::Add(atom) | Effect::Delete(atom) => visit(atom),
            Effect::When(condition, inner) => {
                for_each_atom(condition, visit);
                for_each_effect_atom(inner, visit);
            }
            Effect::Forall(_, inner) => for_each_effect_atom(inner, visit),
            Effect::Update(..) | Effect::Chance(_) => {}
        }
    }
}

impl Model {
    /// Each literal that an effect can bring about, and each compound goal that a character starts with.
    fn goal_forms(&self) -> Vec<Form> {
        let mut literals = SymbolSet::default();
        self.for_each_effect(|effect| {
            literals.extend(effect.literal().map(|(atom, holds)| (atom.symbol, holds)))
        });
        let mut forms = Vec::new();
        for (symbol, holds) in literals
            .into_iter()
            .filter(|it| self.attitude(it.0).is_none())
        {
            let variables = self.predicates[symbol.index()].parameters.clone();
            let atom = Formula::Atom(Atom::new(symbol, (0..variables.len()).map(Term::Variable)));
            forms.push(Form {
                variables,
                goal: if holds { atom } else { atom.negated() },
                objects: Vec::new(),
            });
        }
        let is_literal = |goal: &Formula| match goal {
            Formula::Not(inner) => matches!(**inner, Formula::Atom(_)),
            _ => matches!(goal, Formula::Atom(_)),
        };
        let stated = self.initial_facts().filter_map(|fact| {
            Some(
                self.attitude(fact.symbol)?
                    .goal
                    .as_ref()?
                    .bound(&fact.objects),
            )
        });
        let mut compound = Vec::new();
        for goal in stated
            .chain(self.goal.iter().cloned())
            .filter(|it| !is_literal(it))
        {
            if !compound.contains(&goal) {
                compound.push(goal);
            }
        }
        for mut goal in compound {
            let count = goal.terms().iter().filter(|it| it.slot().is_none()).count();
            let mut objects = Vec::new();
            goal.for_each_term_mut(&mut |term| {
                *term = Term::Variable(match *term {
                    Term::Variable(slot) => slot + count,
                    Term::Object(object) => {
                        objects.push(object);
                        objects.len() - 1
                    }
                });
            });
            let variable =
                |object: &ObjectId| Variable::new("?fixed", self.objects[object.index()].ty);
            forms.push(Form {
                variables: objects.iter().map(variable).collect(),
                goal,
                objects,
            });
        }
        forms
    }

    /// The action with a goal of this form in place of its parameter at `slot`.
    fn with_form(
        &mut self,
        action: &Action,
        slot: usize,
        form: &Form,
    ) -> Result<Action, Diagnostic> {
        let count = form.variables.len();
        let mut action = action.clone();
        action.for_each_term_mut(&mut |term| match *term {
            Term::Variable(own) if own == slot => *term = REPLACED,
            Term::Variable(own) if own > slot => *term = Term::Variable(own + count - 1),
            _ => {}
        });
        let mut words = vec![HOLE.to_owned(); action.parameters.len()];
        words[slot] = Printer::with_holes(self, count).formula(&form.goal);
        action.name = list(&action.name, words).into();
        action
            .parameters
            .splice(slot..=slot, form.variables.iter().cloned());
        action.shown = action.parameters.len();
        let mut goal = form.goal.clone();
        goal.for_each_term_mut(&mut |term| {
            *term = term.slot().map_or(*term, |own| Term::Variable(own + slot))
        });
        let mut spell_out = |atom: &mut Atom| {
            let open = self
                .attitude(atom.symbol)
                .filter(|it| it.goal.is_none() && atom.terms[1] == REPLACED);
            if let Some(kind) = open.map(|it| it.kind) {
                atom.terms.remove(1);
                *atom =
                    self.attitude_atom(kind, &atom.terms, goal.clone(), slot + count, atom.span);
            }
        };
        action
            .precondition
            .iter_mut()
            .for_each(|it| for_each_atom(it, &mut spell_out));
        for_each_effect_atom(&mut action.effects, &mut spell_out);
        let fixed = |(own, &object)| {
            Formula::Equal([Term::Variable(own), Term::Object(object)], action.span)
        };
        let fixed: Vec<_> = (slot..).zip(&form.objects).map(fixed).collect();
        action.precondition.extend(fixed);
        let mut is_left = false;
        action.for_each_term_mut(&mut |term| is_left |= *term == REPLACED);
        if is_left {
            let message = format!(
                "a parameter of the type `{EXPRESSION}` can stand only as the goal of `intends` or `delegated`"
            );
            return Err(Diagnostic::unsupported(message).at(self.locate(action.span)));
        }
        Ok(action)
    }

    /// The type of the parameters that stand for goals, unless the model uses that name for objects.
    pub fn expression_type(&self) -> Option<TypeId> {
        let ty = self.type_named(EXPRESSION)?;
        self.objects
            .values()
            .all(|object| !self.is_subtype(object.ty, ty))
            .then_some(ty)
    }

    /// The same story, in which no parameter stands for a goal. Its ids of objects and predicates are this model's.
    pub fn with_goals_written_out(&self) -> Result<Cow<'_, Self>, Diagnostic> {
        let Some(ty) = self.expression_type() else {
            return Ok(Cow::Borrowed(self));
        };
        let forms = self.goal_forms();
        let mut model = self.clone();
        let mut agenda: Vec<_> = model.actions.drain(..).rev().collect();
        while let Some(action) = agenda.pop() {
            match action.parameters.iter().position(|it| it.ty == ty) {
                None => model.actions.push(action),
                Some(_) if agenda.len() + model.actions.len() > MAX_ACTIONS => {
                    let message = format!(
                        "the goals that the actions can name have over {MAX_ACTIONS} forms"
                    );
                    return Err(Diagnostic::unsupported(message).at(self.locate(action.span)));
                }
                Some(slot) => {
                    for form in forms.iter().rev() {
                        let mut own = model.with_form(&action, slot, form)?;
                        if action.is_event() {
                            own.name = action.name.clone();
                        }
                        agenda.push(own);
                    }
                }
            }
        }
        Ok(Cow::Owned(model))
    }
}
