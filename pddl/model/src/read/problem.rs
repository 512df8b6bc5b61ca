//! The initial state, the goal and the metric.

use super::formula::{Tree, number};
use super::reader::Reader;
use super::sections::TEMPORAL;
use super::table::Table;
use crate::input::diagnostic::Diagnostic;
use crate::input::sexpr::Node;
use crate::lifted::{
    ActionPreference, Constraint, GroundAtom, Measure, Metric, Modality, Preference, Stated,
    SymbolId, TOTAL_COST,
};

impl Reader<'_> {
    pub(super) fn initial(&mut self, node: &Node<'_>) -> Option<()> {
        self.check_notation(node)?;
        match node.form() {
            Some(("and", parts)) => {
                for part in parts {
                    _ = self.initial(part);
                }
            }
            Some(("at", [time, fact])) if number(time).is_some() && fact.list().is_some() => {
                return self.unsupported(node.span, "at", TEMPORAL);
            }
            Some(("=", [fluent, value])) if self.object_fluent(fluent).is_some() => {
                let fact = self.has_value(fluent, value)?.bind(&[]);
                let stated = Stated {
                    value: true,
                    span: node.span,
                };
                let mut place = fact.clone();
                let value = place.objects.pop()?;
                self.model.init.insert(fact, stated);
                let again = Stated {
                    value,
                    span: node.span,
                };
                let first = self.object_values.insert(place, again)?;
                self.restated(first, again);
            }
            // Tools that declare equality also state it of each object.
            Some(("=", [one, other]))
                if one.word() == other.word()
                    && one
                        .word()
                        .is_some_and(|name| self.model.objects.contains_key(name)) => {}
            Some(("=", _)) => {
                let [fluent, value] = self.operands(node, "FLUENT NUMBER")?;
                let name = fluent.form().map(|(name, _)| name).or(fluent.word());
                if let Some(name) = name.filter(|&name| self.is_stray_function(name)) {
                    let message =
                        format!("no function `{name}` is declared, so this value is ignored");
                    let known = self.model.functions.keys().map(|name| &**name);
                    let stray = Diagnostic::warning(message)
                        .with_code("stray-value")
                        .suggesting(name, known);
                    self.report(fluent.head_span(), stray);
                    return None;
                }
                let fluent = self.atom(Table::Functions, fluent)?.bind(&[]);
                let value = number(value).or_else(|| self.expected("a number", value))?;
                let stated = Stated {
                    value,
                    span: node.span,
                };
                let first = self.model.values.insert(fluent, stated)?;
                self.restated(first, stated);
            }
            form => {
                let (atom, value) = match form {
                    Some(("not", _)) => (&self.operands::<1>(node, "ATOM")?[0], false),
                    _ => (node, true),
                };
                let fact = self.atom(Table::Predicates, atom)?.bind(&[]);
                let stated = Stated {
                    value,
                    span: node.span,
                };
                let first = self.model.init.insert(fact, stated)?;
                self.restated(first, stated);
            }
        }
        Some(())
    }

    /// Whatever else uses an undeclared function has an error of its own. A lenient reader
    /// declares it, since the goal may use it. Beside a domain with no numbers at all, the value
    /// rather shows that the files do not belong together.
    fn is_stray_function(&self, name: &str) -> bool {
        !self.lenient
            && !self.model.functions.is_empty()
            && name != TOTAL_COST
            && !self.model.functions.contains_key(name)
            && !self.model.objects.contains_key(name)
    }

    fn restated<T: PartialEq>(&mut self, first: Stated<T>, again: Stated<T>) {
        if first.value == again.value {
            self.warn(
                "duplicate-fact",
                again.span,
                "this initial fact is listed twice".into(),
            );
        } else {
            let contradiction = Diagnostic::error("the initial state contradicts itself")
                .with_code("contradictory-init")
                .with_related(self.model.locate(first.span), "first stated here");
            self.report(again.span, contradiction);
        }
    }

    pub(super) fn start_total_cost_at_zero(&mut self) {
        if let Some((index, _, signature)) = self.model.functions.get_full(TOTAL_COST)
            && signature.parameters.is_empty()
            && self.file_kind != super::FileKind::Fragment
        {
            let fluent = GroundAtom {
                symbol: SymbolId::new(index),
                objects: Vec::new(),
            };
            self.model.values.entry(fluent).or_insert(Stated {
                value: 0.0,
                span: signature.span,
            });
        }
    }

    pub(super) fn goal(&mut self, node: &Node<'_>) -> Option<()> {
        let [goal] = self.operands(node, "(and CONDITIONS)")?;
        let mut preferences = Vec::new();
        self.model.goal = self.formula_with_preferences(goal, &mut preferences)?;
        for ActionPreference {
            name,
            variables,
            formula,
        } in preferences
        {
            let span = formula.span().unwrap_or(goal.span);
            let at_end = Constraint {
                variables: Vec::new(),
                modality: Modality::AtEnd,
                formulas: vec![formula],
                span,
            };
            self.model.preferences.push(Preference {
                name,
                variables,
                constraints: vec![at_end],
            });
        }
        Some(())
    }

    pub(super) fn metric(&mut self, node: &Node<'_>) -> Option<()> {
        let [direction, expression] = self.operands(node, "minimize EXPRESSION")?;
        let is_maximised = match direction.word() {
            Some("minimize") => false,
            Some("maximize") => true,
            _ => return self.expected("`minimize` or `maximize`", direction),
        };
        let measure = self.measure(expression)?;
        self.model.metric = Some(Metric {
            is_maximised,
            measure,
            span: node.span,
        });
        Some(())
    }

    fn measure(&mut self, node: &Node<'_>) -> Option<Measure> {
        let leaf = |reader: &mut Self, node: &Node<'_>| match node
            .form()
            .or(node.word().map(|word| (word, &[][..])))
        {
            Some(("total-time", [])) => Some(Measure::Steps),
            Some(("is-violated", _)) => {
                let [written] = reader.operands(node, "NAME")?;
                let name = reader.name(written)?;
                if reader.model.preference_names().all(|known| known != name) {
                    let unknown = Diagnostic::error(format!("there is no preference `{name}`"))
                        .with_code("undeclared-preference");
                    reader.report(
                        written.span,
                        unknown.suggesting(name, reader.model.preference_names()),
                    );
                }
                Some(Measure::Violations(name.into()))
            }
            _ => Some(Measure::Fluent(
                reader.atom(Table::Functions, node)?.bind(&[]),
            )),
        };
        self.arithmetic(
            node,
            &Tree {
                number: Measure::Number,
                binary: Measure::Binary,
                leaf: &leaf,
            },
        )
    }
}
