//! Constraints and preferences (PDDL 3).

use super::FileKind;
use super::reader::Reader;
use super::sections::TEMPORAL;
use crate::input::diagnostic::Diagnostic;
use crate::input::sexpr::Node;
use crate::lifted::{ActionPreference, Constraint, Formula, Modality, Name, Preference, Variable};

fn has_preference(node: &Node<'_>) -> bool {
    match node.form() {
        Some(("preference", [.., body])) => body.list().is_some(),
        Some(("and", parts) | ("forall", [_, parts @ ..])) => parts.iter().any(has_preference),
        _ => false,
    }
}

impl Reader<'_> {
    /// Reads a precondition or a goal as its conjuncts. Its preferences go to `preferences`.
    pub(super) fn formula_with_preferences(
        &mut self,
        node: &Node<'_>,
        preferences: &mut Vec<ActionPreference>,
    ) -> Option<Vec<Formula>> {
        match node.form().filter(|_| has_preference(node)) {
            Some(("and", parts)) => Some(
                parts
                    .iter()
                    .filter_map(|part| self.formula_with_preferences(part, preferences))
                    .flatten()
                    .collect(),
            ),
            Some(("forall", _)) => {
                let [variables, body] = self.operands(node, "(VARIABLES) CONDITION")?;
                let variables = self.variable_list(variables)?;
                let first = preferences.len();
                let (variables, required) = self.with_variables(variables, |reader| {
                    reader.formula_with_preferences(body, preferences)
                })?;
                for preference in &mut preferences[first..] {
                    preference.variables.splice(0..0, variables.iter().cloned());
                }
                let has_required = !required.is_empty();
                Some(
                    has_required
                        .then(|| Formula::Forall(variables, Box::new(Formula::And(required))))
                        .into_iter()
                        .collect(),
                )
            }
            Some(_) => {
                let (name, body) = self.preference_parts(node)?;
                preferences.push(ActionPreference {
                    name,
                    variables: Vec::new(),
                    formula: self.formula(body)?,
                });
                Some(Vec::new())
            }
            None => self.formula(node).map(Formula::into_conjuncts),
        }
    }

    fn preference_parts<'n, 's>(&mut self, node: &'n Node<'s>) -> Option<(Name, &'n Node<'s>)> {
        if self.file_kind == FileKind::Fragment {
            return self.unsupported(
                node.head_span(),
                "preference",
                "domains and problems, and not to fragments",
            );
        }
        if let Some((_, [body])) = node.form() {
            return Some((Name::default(), body));
        }
        let [name, body] = self.operands(node, "NAME CONDITION")?;
        Some((self.name(name)?.into(), body))
    }

    /// Reads a part of `:constraints`, and gives what it requires. Its preferences go to the model.
    pub(super) fn constraints(
        &mut self,
        node: &Node<'_>,
        may_prefer: bool,
    ) -> Option<Vec<Constraint>> {
        let (modality, formulas) = match node.form() {
            _ if node.list().is_some_and(<[_]>::is_empty) => return Some(Vec::new()),
            Some(("and", parts)) => {
                return Some(
                    parts
                        .iter()
                        .filter_map(|part| self.constraints(part, may_prefer))
                        .flatten()
                        .collect(),
                );
            }
            Some(("forall", _)) => {
                let [variables, body] = self.operands(node, "(VARIABLES) CONSTRAINT")?;
                let variables = self.variable_list(variables)?;
                let (variables, mut inner) =
                    self.with_variables(variables, |reader| reader.constraints(body, may_prefer))?;
                for constraint in &mut inner {
                    constraint.variables.splice(0..0, variables.iter().cloned());
                }
                return Some(inner);
            }
            Some(("preference", _)) if may_prefer => {
                let (name, body) = self.preference_parts(node)?;
                let constraints = self.constraints(body, false)?;
                let variables: Vec<Variable> = self.scope.clone();
                self.model.preferences.push(Preference {
                    name,
                    variables,
                    constraints,
                });
                return Some(Vec::new());
            }
            Some((timed @ ("within" | "always-within" | "hold-during" | "hold-after"), _)) => {
                return self.unsupported(node.head_span(), timed, TEMPORAL);
            }
            Some(("at", [end, formula])) if end.word() == Some("end") => {
                (Modality::AtEnd, std::slice::from_ref(formula))
            }
            form => match Modality::ALL
                .into_iter()
                .find(|modality| Some(modality.keyword()) == form.unzip().0)
            {
                Some(pair @ (Modality::SometimeAfter | Modality::SometimeBefore)) => {
                    (pair, &self.operands::<2>(node, "CONDITION CONDITION")?[..])
                }
                Some(single) => (single, &self.operands::<1>(node, "CONDITION")?[..]),
                None => {
                    let keywords = Modality::ALL.map(Modality::keyword);
                    let unknown = Diagnostic::error(format!(
                        "expected a constraint, found {}",
                        node.describe()
                    ))
                    .with_code("syntax")
                    .suggesting(form.map_or("", |(head, _)| head), keywords)
                    .with_help(format!(
                        "a constraint starts with one of `{}`",
                        keywords.join("`, `")
                    ));
                    self.report(node.head_span(), unknown);
                    return None;
                }
            },
        };
        let formulas: Vec<_> = formulas
            .iter()
            .map(|formula| self.formula(formula))
            .collect();
        let formulas = formulas.into_iter().collect::<Option<_>>()?;
        Some(vec![Constraint {
            variables: Vec::new(),
            modality,
            formulas,
            span: node.span,
        }])
    }
}
