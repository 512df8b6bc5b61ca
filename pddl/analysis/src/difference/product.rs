//! Two versions side by side in one model.
//!
//! They share each symbol that they change alike, so most of the product is as small as one version.
//! A step of the product is a step of both. A *probe* is a further action that applies where they differ.

use super::alike;
use super::translate::{Symbol, Translation, declare, target, untyped};
use questlab_pddl::lifted::{
    Action, Atom, Axiom, Comparator, Effect, Expression, Formula, Model, Span, SymbolId, Term,
};
use questlab_pddl::{Diagnostic, Error, Step};

/// The start of the name of a probe that stands for a step. That step's action follows.
const STEP_PROBE: &str = "only one allows ";
const LAST_PROBE: &str = "they differ";

/// What to ask of a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Whether only one version allows some steps, or takes them for a plan.
    Plans,
    /// Whether some steps leave a fact or a value different.
    States,
}

/// Two versions of a domain, with one problem.
pub struct Product<'m> {
    /// Without probes and without a goal.
    model: Model,
    versions: [Translation<'m>; 2],
    /// The symbols that the second version has a copy of, each with that copy.
    copies: Vec<(Symbol, SymbolId)>,
    probed: SymbolId,
    agrees: SymbolId,
    differs: SymbolId,
}

/// Each action of the first version with its counterpart, and those that have none.
fn paired([first, mut second]: [Vec<Action>; 2]) -> (Vec<[Action; 2]>, Vec<Action>) {
    let mut pairs = Vec::new();
    let mut single = Vec::new();
    for one in first {
        let is_counterpart = |other: &Action| {
            (&one.name, one.shown, one.parameters.len())
                == (&other.name, other.shown, other.parameters.len())
        };
        match second.iter().position(is_counterpart) {
            Some(at) => pairs.push([one, second.remove(at)]),
            None => single.push(one),
        }
    }
    single.append(&mut second);
    (pairs, single)
}

/// The conditions of `other` that `own` lacks.
fn further<'f>(own: &'f [Formula], other: &'f [Formula]) -> impl Iterator<Item = &'f Formula> {
    other
        .iter()
        .filter(|condition| !own.iter().any(|known| alike::formulas(known, condition)))
}

fn fact(symbol: SymbolId) -> Atom {
    Atom::new(symbol, [])
}

impl<'m> Product<'m> {
    /// Both were read with the same problem. It refuses versions whose constraints or preferences differ.
    pub fn new(first: &'m Model, second: &'m Model) -> Result<Self, Error> {
        first.refuse_chance("`diff`")?;
        second.refuse_chance("`diff`")?;
        first.refuse_story("`diff`")?;
        second.refuse_story("`diff`")?;
        let mut model = Model::new("product", "product")?;
        let versions = [first, second].map(|version| Translation::new(version, &mut model));
        let [one, other] = versions.each_ref().map(Translation::watched);
        if !alike::lists(&one, &other, |one, other| {
            one.0 == other.0 && alike::formulas(&one.1, &other.1)
        }) {
            return Err(Diagnostic::unsupported(
                "the versions have different constraints or preferences",
            )
            .into());
        }
        let [probed, agrees, differs] = ["is probed", "they agree", "they differ"]
            .map(|name| declare(&mut model.predicates, name, 0));
        let mut this = Self {
            model,
            versions,
            copies: Vec::new(),
            probed,
            agrees,
            differs,
        };
        // What reads a copy is no longer alike, so this goes on until nothing more is copied.
        while let Some(symbol) = this.unlike_symbol() {
            this.copy(symbol);
        }
        this.assemble();
        Ok(this)
    }

    fn actions(&self) -> (Vec<[Action; 2]>, Vec<Action>) {
        paired(self.versions.each_ref().map(Translation::actions))
    }

    /// A symbol that the versions share, and change or derive differently.
    fn unlike_symbol(&self) -> Option<Symbol> {
        let is_shared = |symbol: &Symbol| {
            self.versions.iter().all(|version| match symbol {
                Symbol::Predicate(predicate) => version.predicates.contains(predicate),
                Symbol::Function(function) => version.functions.contains(function),
            })
        };
        for pair in self.actions().0 {
            let is_unlike = |&symbol: &Symbol| {
                let on_it = |action: &Action| -> Vec<_> {
                    action
                        .effects
                        .iter()
                        .filter(|&effect| target(effect) == symbol)
                        .cloned()
                        .collect()
                };
                !alike::lists(&on_it(&pair[0]), &on_it(&pair[1]), alike::effects)
            };
            let changed = pair.iter().flat_map(|action| &action.effects).map(target);
            if let Some(symbol) = changed.filter(is_shared).find(is_unlike) {
                return Some(symbol);
            }
        }
        let rules = self.versions.each_ref().map(Translation::axioms);
        let bodies = |rules: &[Axiom], symbol| -> Vec<_> {
            rules
                .iter()
                .filter(|rule| Symbol::Predicate(rule.predicate) == symbol)
                .map(|rule| rule.body.clone())
                .collect()
        };
        let derived = rules
            .iter()
            .flatten()
            .map(|rule| Symbol::Predicate(rule.predicate));
        derived.filter(is_shared).find(|&symbol| {
            !alike::lists(
                &bodies(&rules[0], symbol),
                &bodies(&rules[1], symbol),
                alike::formulas,
            )
        })
    }

    fn copy(&mut self, symbol: Symbol) {
        let second = &mut self.versions[1];
        let (table, own, old) = match symbol {
            Symbol::Predicate(old) => (&mut self.model.predicates, &mut second.predicates, old),
            Symbol::Function(old) => (&mut self.model.functions, &mut second.functions, old),
        };
        let arity = table[old.index()].parameters.len();
        let copy = declare(table, &format!("copy of {}", old.index()), arity);
        for known in own.iter_mut().filter(|known| **known == old) {
            *known = copy;
        }
        self.copies.push((symbol, copy));
    }

    fn assemble(&mut self) {
        let first = &self.versions[0];
        let is_second_alone = |symbol| match symbol {
            Symbol::Predicate(predicate) => !first.predicates.contains(&predicate),
            Symbol::Function(function) => !first.functions.contains(&function),
        };
        for [mut both, other] in self.actions().0 {
            let conditions: Vec<_> = further(&both.precondition, &other.precondition)
                .cloned()
                .collect();
            both.precondition.extend(conditions);
            both.effects.extend(
                other
                    .effects
                    .into_iter()
                    .filter(|effect| is_second_alone(target(effect))),
            );
            self.model.actions.push(both);
        }
        self.model.axioms = first.axioms();
        let rules = self.versions[1].axioms().into_iter();
        self.model
            .axioms
            .extend(rules.filter(|rule| is_second_alone(Symbol::Predicate(rule.predicate))));
        for version in &self.versions {
            version.initialise(&mut self.model);
        }
    }

    /// Whether it is a proof of likeness that neither question has a plan. An effect on a number can
    /// also forbid its step, which no probe sees.
    pub fn can_prove_likeness(&self) -> bool {
        let [first, second] = &self.versions;
        let object_fluents = |version: &Translation<'_>| -> Vec<_> {
            let declared = version.version.predicates.values().zip(&version.predicates);
            declared
                .filter(|(it, _)| it.is_function)
                .map(|(_, &symbol)| symbol)
                .collect()
        };
        let updates = |action: &Action| -> Vec<_> {
            action
                .effects
                .iter()
                .filter(|it| matches!(target(it), Symbol::Function(_)))
                .cloned()
                .collect()
        };
        alike::lists(
            &object_fluents(first),
            &object_fluents(second),
            PartialEq::eq,
        ) && self
            .actions()
            .0
            .iter()
            .all(|[one, other]| alike::lists(&updates(one), &updates(other), alike::effects))
    }

    /// Makes a probe apply only where a condition does not hold.
    fn failing(&self, mut probe: Action, condition: &Formula) -> Action {
        if condition.has_comparison() {
            // A comparison of an undefined value fails, and so does its negation.
            probe.effects.push(Effect::When(
                condition.clone(),
                vec![Effect::Add(fact(self.agrees))],
            ));
        } else {
            probe.precondition.push(condition.clone().negated());
        }
        probe
    }

    fn last_probe(&self, arity: usize, precondition: Vec<Formula>) -> Action {
        let mut probe = Action::new(LAST_PROBE, untyped(arity));
        probe.precondition = precondition;
        probe.effects.push(Effect::Add(fact(self.differs)));
        probe
    }

    fn plan_probes(&self) -> Vec<Action> {
        let as_probe = |action: &Action| {
            let mut probe = action.clone();
            probe.name = format!("{STEP_PROBE}{}", action.name).into();
            // Its effects on numbers may forbid it.
            probe
                .effects
                .retain(|effect| matches!(target(effect), Symbol::Function(_)));
            probe.effects.push(Effect::Add(fact(self.probed)));
            probe
        };
        let (pairs, single) = self.actions();
        let mut probes: Vec<_> = single.iter().map(as_probe).collect();
        for [own, other] in pairs
            .iter()
            .flat_map(|[one, other]| [[one, other], [other, one]])
        {
            let conditions = further(&own.precondition, &other.precondition);
            probes.extend(conditions.map(|condition| self.failing(as_probe(own), condition)));
        }
        // So every plan is one step longer than its witness, whichever probe it takes.
        if !probes.is_empty() {
            probes.push(self.last_probe(0, vec![Formula::Atom(fact(self.probed))]));
        }
        let goal = |it: &Translation<'_>| -> Vec<_> {
            it.version
                .goal
                .iter()
                .map(|part| it.formula(part, 0))
                .collect()
        };
        let [one, other] = self.versions.each_ref().map(goal);
        for [own, other] in [[&one, &other], [&other, &one]] {
            probes.extend(
                further(own, other).map(|part| self.failing(self.last_probe(0, own.clone()), part)),
            );
        }
        probes
    }

    fn state_probes(&self) -> Vec<Action> {
        let mut probes = Vec::new();
        for &(symbol, copy) in &self.copies {
            let (table, old) = match symbol {
                Symbol::Predicate(old) => (&self.model.predicates, old),
                Symbol::Function(old) => (&self.model.functions, old),
            };
            let arity = table[old.index()].parameters.len();
            for pair in [[old, copy], [copy, old]] {
                let [own, other] =
                    pair.map(|symbol| Atom::new(symbol, (0..arity).map(Term::Variable)));
                let equal = |atom: &Atom| {
                    let sides = [&own, atom].map(|atom| Expression::Fluent(atom.clone()));
                    Formula::Compare(Comparator::Equal, Box::new(sides), Span::default())
                };
                let [holds, agrees] = match symbol {
                    Symbol::Predicate(_) => [&own, &other].map(|atom| Formula::Atom(atom.clone())),
                    Symbol::Function(_) => [&own, &other].map(equal),
                };
                probes.push(self.failing(self.last_probe(arity, vec![holds]), &agrees));
            }
        }
        probes
    }

    /// The task whose plans show that the answer is yes. `None` if the text alone says no.
    pub fn task(&self, question: Question) -> Option<Model> {
        let probes = match question {
            Question::Plans => self.plan_probes(),
            Question::States => self.state_probes(),
        };
        if probes.is_empty() {
            return None;
        }
        let mut model = self.model.clone();
        model.actions.extend(probes);
        model.goal = vec![
            Formula::Atom(fact(self.differs)),
            Formula::Atom(fact(self.agrees)).negated(),
        ];
        Some(model)
    }

    /// The steps of the versions that a plan for such a task stands for.
    pub fn witness(plan: &[Step]) -> Vec<Step> {
        let mut steps = Vec::new();
        for step in plan.iter().take_while(|step| step.action != LAST_PROBE) {
            if let Some(action) = step.action.strip_prefix(STEP_PROBE) {
                steps.push(Step::new(action, &step.arguments));
                break;
            }
            steps.push(step.clone());
        }
        steps
    }
}
