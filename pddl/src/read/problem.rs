//! The initial state, the goal and the metric.

use super::Reader;
use super::formula::number;
use super::symbols::Table;
use crate::diagnostic::Diagnostic;
use crate::model::{Effect, GroundAtom, Metric, Stated, SymbolId, TOTAL_COST};
use crate::sexpr::{Node, Span};

impl Reader<'_> {
    pub(super) fn initial(&mut self, node: &Node<'_>) -> Option<()> {
        match node.form() {
            Some(("and", parts)) => parts.iter().for_each(|part| _ = self.initial(part)),
            Some(("at", [time, fact])) if number(time).is_some() && fact.list().is_some() => {
                return self.unsupported(node.span, "at", "temporal planning (timed literals)");
            }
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
                let stated = Stated { value, span: node.span };
                let first = self.model.values.insert(fluent, stated)?;
                self.restated(first, stated);
            }
            form => {
                let (atom, value) = match form {
                    Some(("not", _)) => (&self.operands::<1>(node, "ATOM")?[0], false),
                    _ => (node, true),
                };
                let fact = self.atom(Table::Predicates, atom)?.bind(&[]);
                let stated = Stated { value, span: node.span };
                let first = self.model.init.insert(fact, stated)?;
                self.restated(first, stated);
            }
        }
        Some(())
    }

    /// Whatever else uses an undeclared function has an error of its own. A lenient reader
    /// declares it, since the goal may use it.
    fn is_stray_function(&self, name: &str) -> bool {
        !self.lenient
            && name != TOTAL_COST
            && !self.model.functions.contains_key(name)
            && !self.model.objects.contains_key(name)
    }

    fn restated<T: PartialEq>(&mut self, first: Stated<T>, again: Stated<T>) {
        if first.value == again.value {
            self.warn("duplicate-fact", again.span, "this initial fact is listed twice".into());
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
            let fluent = GroundAtom { symbol: SymbolId::new(index), objects: Vec::new() };
            self.model.values.entry(fluent).or_insert(Stated { value: 0.0, span: signature.span });
        }
    }

    pub(super) fn goal(&mut self, node: &Node<'_>) -> Option<()> {
        let [goal] = self.operands(node, "(and CONDITIONS)")?;
        self.model.goal = self.formula(goal)?.into_conjuncts();
        Some(())
    }

    pub(super) fn metric(&mut self, node: &Node<'_>) -> Option<()> {
        let [direction, expression] = self.operands(node, "minimize EXPRESSION")?;
        let sign = match direction.word() {
            Some("minimize") => 1.0,
            Some("maximize") => -1.0,
            _ => return self.expected("`minimize` or `maximize`", direction),
        };
        let mut metric = Metric { span: node.span, ..Metric::default() };
        self.add_to_metric(&mut metric, expression, sign)?;
        let mut overwritten = None;
        self.model.for_each_effect(|effect| match effect {
            Effect::Update(change, atom, _) if change.sign().is_none() => {
                let in_metric = metric.weights.iter().any(|(f, _)| f.symbol == atom.symbol);
                overwritten = overwritten.or(in_metric.then_some(atom.span));
            }
            _ => {}
        });
        if let Some(span) = overwritten {
            return self.unsupported_metric(span, "over a fluent that is assigned or scaled");
        }
        self.model.metric = Some(metric);
        Some(())
    }

    /// Adds `weight` times an expression. Constant terms rank all plans alike and are dropped.
    fn add_to_metric(&mut self, metric: &mut Metric, node: &Node<'_>, weight: f64) -> Option<()> {
        let (head, operands) = node.form().or(node.word().map(|word| (word, &[][..]))).unzip();
        let constants = operands.map(|nodes| nodes.iter().map(number).collect::<Vec<_>>());
        match (head, operands.unwrap_or_default(), &constants.unwrap_or_default()[..]) {
            _ if number(node).is_some() => {}
            (Some("total-time"), [], _) => metric.per_step += weight,
            (Some("+"), terms, _) => {
                terms.iter().try_for_each(|term| self.add_to_metric(metric, term, weight))?;
            }
            (Some("-"), [negated], _) => self.add_to_metric(metric, negated, -weight)?,
            (Some("-"), [left, right], _) => {
                self.add_to_metric(metric, left, weight)?;
                self.add_to_metric(metric, right, -weight)?;
            }
            (Some("*"), [_, term], [Some(factor), _])
            | (Some("*"), [term, _], [_, Some(factor)]) => {
                self.add_to_metric(metric, term, weight * factor)?;
            }
            (Some("/"), [term, _], [_, Some(divisor)]) if *divisor != 0.0 => {
                self.add_to_metric(metric, term, weight / divisor)?;
            }
            (Some("*" | "/" | "-"), ..) => {
                return self.unsupported_metric(node.span, "that is not a weighted sum");
            }
            _ => metric.weights.push((self.atom(Table::Functions, node)?.bind(&[]), weight)),
        }
        Some(())
    }

    fn unsupported_metric(&mut self, span: Span, which: &str) -> Option<()> {
        let help = "a metric is a weighted sum of fluents that actions increase or decrease";
        let message = format!("a `:metric` {which} is not supported");
        self.report(span, Diagnostic::unsupported(message).with_help(help));
        None
    }
}
