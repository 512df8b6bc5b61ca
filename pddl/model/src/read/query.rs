//! Formulas from outside the PDDL files, such as a persona's rewards.

use super::reader::{ReadOptions, Reader};
use crate::input::diagnostic::{Diagnostic, Error};
use crate::input::sexpr::{Node, Span};
use crate::input::source::Excerpt;
use crate::lifted::{Atom, Expression, Formula, Model, Object, Query, SymbolId, Term};

/// The text of a [`Query`]. Every part is optional.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct QueryText {
    /// Free variables, such as `?e - enemy`. The query has an instance for each binding.
    pub variables: Option<Excerpt>,
    /// When an instance counts. The default is always.
    pub condition: Option<Excerpt>,
    /// What an instance is worth, as a numeric expression. The default is 1.
    pub value: Option<Excerpt>,
}

impl Model {
    /// Reads and checks a query. It serves this model and any made from it by [`Model::merge`].
    pub fn read_query(&mut self, text: &QueryText) -> Result<Query, Error> {
        let mut reader = Reader::new(self, &ReadOptions::default());
        let query = reader.query(text);
        reader.finish()?;
        Ok(query.expect("a reader that gives up has reported an error"))
    }

    /// Reads a list such as `jones - pet`, of objects that queries may name even if this world
    /// lacks them. Every fact about one that it lacks is false.
    pub fn read_optional_objects(&mut self, text: &Excerpt) -> Result<(), Error> {
        let mut reader = Reader::new(self, &ReadOptions::default());
        reader.optional_objects(text);
        reader.finish().map(drop)
    }

    /// The objects that queries may name and this world lacks, as
    /// [`Self::read_optional_objects`] reads them.
    pub fn absent_objects(&self) -> String {
        let absent = self.objects.iter().filter(|(_, object)| object.is_absent);
        let typed = absent.map(|(name, object)| format!("{name} - {}", self.type_name(object.ty)));
        typed.collect::<Vec<_>>().join(" ")
    }

    /// A query with one instance for each atom of a predicate that can ever hold.
    pub fn atom_query(&self, predicate: &str) -> Result<Query, Error> {
        let name = predicate.to_lowercase();
        let Some((index, _, signature)) = self.predicates.get_full(&*name) else {
            let unknown = Diagnostic::error(format!("there is no predicate `{predicate}`"))
                .with_code("undeclared-symbol");
            let known: Vec<_> = self.predicates.keys().map(|name| &**name).collect();
            let listed = format!("the predicates are {}", known.join(", "));
            return Err(unknown.suggesting(&name, known).with_help(listed).into());
        };
        let variables = signature.parameters.clone();
        let span = signature.span;
        let terms = (0..variables.len()).map(Term::Variable).collect();
        let condition = Formula::Atom(Atom {
            symbol: SymbolId::new(index),
            terms,
            span,
        });
        Ok(Query {
            variables,
            condition,
            value: Expression::Number(1.0),
            span,
        })
    }
}

impl Reader<'_> {
    fn optional_objects(&mut self, text: &Excerpt) -> Option<()> {
        let nodes = self.parse(&text.source, text.range.clone())?;
        for group in self.typed_list(&nodes)? {
            let types = group
                .types
                .iter()
                .map(|&(name, span)| self.resolve_type(name, span));
            let types = types.collect();
            let ty = self.intersection_type(types);
            for item in group.items {
                let object = Object {
                    ty,
                    is_constant: false,
                    is_absent: true,
                    span: item.span,
                };
                let name = self.name(item)?.into();
                self.model.objects.entry(name).or_insert(object);
            }
        }
        Some(())
    }

    fn query(&mut self, text: &QueryText) -> Option<Query> {
        let variables = match &text.variables {
            Some(excerpt) => self.parse(&excerpt.source, excerpt.range.clone())?,
            None => Vec::new(),
        };
        let variables = match &variables[..] {
            [only] => only.list().unwrap_or(&variables),
            bare => bare,
        };
        let condition = text.condition.as_ref().map(|text| self.single(text));
        let value = text.value.as_ref().map(|text| self.single(text));
        let span = condition
            .iter()
            .chain(&value)
            .flatten()
            .chain(variables)
            .next();
        let span = span.map(|node| node.span).unwrap_or_default();
        let (variables, (condition, value)) = self.with_variables(variables, |reader| {
            let condition =
                condition.map_or(Some(Formula::And(Vec::new())), |n| reader.formula(&n?));
            let value = value.map_or(Some(Expression::Number(1.0)), |n| reader.expression(&n?));
            condition.zip(value)
        })?;
        Some(Query {
            variables,
            condition,
            value,
            span,
        })
    }

    fn single<'s>(&mut self, text: &'s Excerpt) -> Option<Node<'s>> {
        let mut nodes = self.parse(&text.source, text.range.clone())?;
        if nodes.len() == 1 {
            return nodes.pop();
        }
        let file = self.model.sources.len() as u32 - 1;
        let span = Span {
            file,
            start: text.range.start as u32,
            end: text.range.end as u32,
        };
        self.fail(
            "syntax",
            span,
            "expected one expression in parentheses; join several with `(and ...)`",
        )
    }
}
