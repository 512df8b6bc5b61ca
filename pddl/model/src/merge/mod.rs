//! Additive merging of fragments into a base world (Robertson et al. 2023, "PDDL Fragments").
//!
//! Each fragment is checked once, against the base, so merging is only renaming ids and taking
//! unions. Fragments merge in the order of their names, so the caller's order changes nothing.
//! The base's ids stay as they are.

mod rename;

use crate::collections::hash::SymbolMap;
use crate::input::diagnostic::{Diagnostic, Error};
use crate::input::sexpr::Span;
use crate::input::source::Source;
use crate::lifted::{Action, GroundAtom, Model, Name, ObjectId, Signature, Stated, SymbolId};
use crate::read::{FileKind, ReadOptions};
use rename::Renaming;
use std::collections::HashSet;

/// An addition to a world: declarations, initial facts, goals, rules and actions.
#[derive(Clone, Debug)]
pub struct Fragment {
    name: String,
    /// The declarations of the context, with the fragment's own contents.
    model: Model,
}

impl Fragment {
    /// Whether a world with this fragment has a predicate of this name.
    pub fn has_predicate(&self, name: &str) -> bool {
        self.model.predicates.contains_key(&*name.to_lowercase())
    }

    /// Reads `(define (fragment NAME) ...)`, which may use what `context` declares.
    /// `name` sets its place in the order of merging.
    pub fn read(name: impl Into<String>, source: &Source, context: &Model) -> Result<Self, Error> {
        let declarations = Model {
            sources: context.sources.clone(),
            domain_name: context.domain_name.clone(),
            types: context.types.clone(),
            objects: context.objects.clone(),
            predicates: context.predicates.clone(),
            functions: context.functions.clone(),
            ..Model::default()
        };
        let files = [(source, FileKind::Fragment)];
        let model = declarations.extended(&files, &ReadOptions::default())?;
        let fragment = Self {
            name: name.into(),
            model,
        };
        context.merge([&fragment])?;
        Ok(fragment)
    }

    /// The slips that were forgiven while reading.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.model.warnings()
    }

    /// The names of the actions that it adds or extends.
    pub fn action_names(&self) -> impl Iterator<Item = &str> {
        self.model.action_names()
    }
}

/// Two statements that cannot both hold: what they are about, and where they stand.
struct Conflict(String, [Span; 2]);

impl Model {
    /// This world with the fragments added. An error names both sides of a conflict.
    pub fn merge<'f>(
        &self,
        fragments: impl IntoIterator<Item = &'f Fragment>,
    ) -> Result<Model, Error> {
        let mut fragments: Vec<_> = fragments.into_iter().collect();
        fragments.sort_by_key(|fragment| &fragment.name);
        let mut world = self.clone();
        let mut hierarchy_changed = false;
        for fragment in fragments {
            let renaming = world.absorb_declarations(&fragment.model, &mut hierarchy_changed);
            let merged = renaming.and_then(|ids| world.absorb_contents(&fragment.model, &ids));
            merged.map_err(|conflict| world.conflict_error(conflict))?;
        }
        let cycle = hierarchy_changed
            .then(|| world.check_type_cycles())
            .flatten();
        Error::check(cycle.into_iter().chain(world.check_derived()).collect())?;
        Ok(world)
    }

    /// Declares those types, objects, predicates and functions of `fragment` that `text` mentions,
    /// so that a query can use them in every world. Without the fragment they are empty or absent.
    pub fn borrow_vocabulary(&mut self, fragment: &Fragment, text: &str) -> Result<(), Error> {
        let text = text.to_lowercase();
        let is_separator = |c: char| c.is_whitespace() || "()\"'".contains(c);
        let words: HashSet<_> = text.split(is_separator).collect();
        let mentioned = |name: &Name| words.contains(&**name);
        let offered = &fragment.model;
        let is_lacked = |name: &Name| !self.objects.contains_key(name) && mentioned(name);
        let is_wanted = offered.objects.keys().any(is_lacked)
            || offered
                .types
                .keys()
                .any(|n| !self.types.contains_key(n) && mentioned(n))
            || offered
                .predicates
                .keys()
                .any(|n| !self.predicates.contains_key(n) && mentioned(n))
            || offered
                .functions
                .keys()
                .any(|n| !self.functions.contains_key(n) && mentioned(n));
        if is_wanted {
            let mut lent = offered.clone();
            lent.objects.retain(|name, _| is_lacked(name));
            for object in lent.objects.values_mut() {
                object.is_absent = true;
                object.is_constant = false;
            }
            lent.predicates.retain(|name, _| mentioned(name));
            lent.functions.retain(|name, _| mentioned(name));
            let absorbed = self.absorb_declarations(&lent, &mut false);
            absorbed.map_err(|conflict| self.conflict_error(conflict))?;
        }
        Ok(())
    }

    fn conflict_error(&self, Conflict(subject, spans): Conflict) -> Diagnostic {
        let [first, second] = spans.map(|span| self.locate(span));
        Diagnostic::error(format!(
            "{} and {} disagree on {subject}",
            first.file, second.file
        ))
        .with_code("fragments-disagree")
        .at(second)
        .with_related(first, "it conflicts with this")
    }

    fn absorb_declarations(
        &mut self,
        other: &Model,
        hierarchy_changed: &mut bool,
    ) -> Result<Renaming, Conflict> {
        let mut ids = Renaming {
            first_file: self.sources.len() as u32,
            ..Renaming::default()
        };
        self.sources.extend(other.sources.iter().cloned());
        let known_types = self.types.len();
        for (name, ty) in &other.types {
            ids.types.push(self.intern_type(name, ids.span(ty.span)));
        }
        for (ty, &merged) in other.types.values().zip(&ids.types) {
            let before = self.types[merged.index()].parents.len();
            for parent in &ty.parents {
                self.add_parent(merged, ids.types[parent.index()]);
            }
            let grew = self.types[merged.index()].parents.len() > before;
            *hierarchy_changed |= grew && merged.index() < known_types;
        }
        for (name, object) in &other.objects {
            let object = ids.object(object);
            let entry = self.objects.entry(name.clone());
            ids.objects.push(ObjectId::new(entry.index()));
            let kept = entry.or_insert_with(|| object.clone());
            if kept.is_absent {
                *kept = object.clone();
            }
            kept.is_constant |= object.is_constant;
            if kept.ty != object.ty {
                return Err(Conflict(
                    format!("the type of `{name}`"),
                    [kept.span, object.span],
                ));
            }
        }
        // The goal of an attitude names functions, and predicates that come before it.
        for (name, signature) in &other.functions {
            ids.functions.push(absorb_signature(
                &mut self.functions,
                name,
                signature,
                &ids,
            )?);
        }
        for (name, signature) in &other.predicates {
            ids.predicates.push(absorb_signature(
                &mut self.predicates,
                name,
                signature,
                &ids,
            )?);
        }
        Ok(ids)
    }

    fn absorb_contents(&mut self, other: &Model, ids: &Renaming) -> Result<(), Conflict> {
        for (fact, stated) in &other.init {
            let renamed = ids.ground_atom(&ids.predicates, fact);
            absorb_statement(&mut self.init, renamed, stated, ids).map_err(|spans| {
                Conflict(format!("whether {} holds", other.fact_text(fact)), spans)
            })?;
        }
        for (fluent, stated) in &other.values {
            let renamed = ids.ground_atom(&ids.functions, fluent);
            absorb_statement(&mut self.values, renamed, stated, ids).map_err(|spans| {
                Conflict(format!("the value of {}", other.fluent_text(fluent)), spans)
            })?;
        }
        unite(
            &mut self.goal,
            other.goal.iter().map(|goal| ids.formula(goal)),
        );
        unite(
            &mut self.axioms,
            other.axioms.iter().map(|axiom| ids.axiom(axiom)),
        );
        other
            .actions
            .iter()
            .try_for_each(|action| self.absorb_action(ids.action(action)))
    }

    fn absorb_action(&mut self, action: Action) -> Result<(), Conflict> {
        let Some(kept) = self
            .actions
            .iter_mut()
            .find(|kept| kept.name == action.name && (!action.is_event() || **kept == action))
        else {
            self.actions.push(action);
            return Ok(());
        };
        // Parameters match by position. One name in two positions is surely a mistake.
        let is_reordered = action
            .parameters
            .iter()
            .enumerate()
            .any(|(position, parameter)| {
                let same_name = kept
                    .parameters
                    .iter()
                    .position(|kept| kept.name == parameter.name);
                same_name.is_some_and(|found| found != position)
            });
        if kept.parameters != action.parameters || kept.shown != action.shown || is_reordered {
            let subject = format!("the parameters of action `{}`", action.name);
            return Err(Conflict(subject, [kept.span, action.span]));
        }
        unite(&mut kept.precondition, action.precondition);
        unite(&mut kept.effects, action.effects);
        unite(&mut kept.agents, action.agents);
        Ok(())
    }
}

/// Adds what `kept` lacked. Repeats within `added` stay: two equal increases add up.
fn unite<T: PartialEq>(kept: &mut Vec<T>, added: impl IntoIterator<Item = T>) {
    let mut unmatched: Vec<usize> = (0..kept.len()).collect();
    for item in added {
        match unmatched.iter().position(|&index| kept[index] == item) {
            Some(found) => _ = unmatched.swap_remove(found),
            None => kept.push(item),
        }
    }
}

fn absorb_signature(
    kept: &mut SymbolMap<Name, Signature>,
    name: &Name,
    signature: &Signature,
    ids: &Renaming,
) -> Result<SymbolId, Conflict> {
    let Some((index, _, first)) = kept.get_full(name) else {
        return Ok(SymbolId::new(
            kept.insert_full(name.clone(), ids.signature(signature)).0,
        ));
    };
    let types = signature
        .parameters
        .iter()
        .map(|parameter| ids.types[parameter.ty.index()]);
    if types.eq(first.parameters.iter().map(|parameter| parameter.ty)) {
        Ok(SymbolId::new(index))
    } else {
        let spans = [first.span, ids.span(signature.span)];
        Err(Conflict(format!("the parameters of `{name}`"), spans))
    }
}

fn absorb_statement<T: Copy + PartialEq>(
    kept: &mut SymbolMap<GroundAtom, Stated<T>>,
    atom: GroundAtom,
    stated: &Stated<T>,
    ids: &Renaming,
) -> Result<(), [Span; 2]> {
    let span = ids.span(stated.span);
    let first = kept.entry(atom).or_insert(Stated {
        value: stated.value,
        span,
    });
    if first.value == stated.value {
        Ok(())
    } else {
        Err([first.span, span])
    }
}
