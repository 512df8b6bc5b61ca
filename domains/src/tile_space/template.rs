//! A fact or a value of a legend, in which `{tile}` and `{neighbour}` stand for tiles.

use questlab_pddl::lifted::{GroundAtom, SymbolId};
use questlab_pddl::{Diagnostic, Error, Model};

const PLACEHOLDERS: [&str; 2] = ["{tile}", "{neighbour}"];

#[derive(Clone, Debug)]
pub(super) struct Template {
    symbol: SymbolId,
    arguments: Vec<String>,
    /// `None` for a fact.
    value: Option<f64>,
}

fn filled(text: &str, tiles: [&str; 2]) -> String {
    text.replace(PLACEHOLDERS[0], tiles[0])
        .replace(PLACEHOLDERS[1], tiles[1])
}

/// Adds the object of a text such as `orc-{tile} - monster`.
pub(super) fn declare_object(model: &mut Model, text: &str, tile: &str) -> Result<(), Error> {
    let (name, ty) = match text.split_whitespace().collect::<Vec<_>>()[..] {
        [name] => (name, "object"),
        [name, "-", ty] => (name, ty),
        _ => {
            return Err(
                Diagnostic::error("expected an object such as `orc-{tile} - monster`").into(),
            );
        }
    };
    model.ensure_object(&filled(name, [tile; 2]), ty).map(drop)
}

impl Template {
    /// The names of two tiles on which to try a template.
    pub(super) const PROBES: [&str; 2] = ["t0-0", "t1-0"];

    /// `probe` has those tiles.
    pub(super) fn read(text: &str, probe: &mut Model, has_neighbour: bool) -> Result<Self, Error> {
        let text = text.trim().to_lowercase();
        let refusal = |cause: &str| Error::from(Diagnostic::error(cause));
        if !has_neighbour && text.contains(PLACEHOLDERS[1]) {
            return Err(refusal("`{neighbour}` can stand only under `neighbours`"));
        } else if filled(&text, Self::PROBES).contains(['{', '}']) {
            return Err(refusal(
                "only `{tile}` and `{neighbour}` can stand in braces",
            ));
        }
        let (atom, value) = match text
            .strip_prefix("(=")
            .and_then(|rest| rest.strip_suffix(')')?.rsplit_once(')'))
        {
            Some((fluent, number)) => {
                let value = number.trim().parse().ok().filter(|it: &f64| it.is_finite());
                (
                    format!("{})", fluent.trim()),
                    Some(value.ok_or_else(|| {
                        refusal("expected a value such as `(= (damage {tile}) 2)`")
                    })?),
                )
            }
            None => (text, None),
        };
        let sample = filled(&atom, Self::PROBES);
        match value {
            Some(value) => probe.set_value(&sample, value)?,
            None => probe.set_fact(&sample, true)?,
        }
        let mut words = atom
            .split(|it: char| it.is_whitespace() || "(),".contains(it))
            .filter(|word| !word.is_empty());
        let name = words.next().unwrap_or_default();
        let symbol = if value.is_some() {
            probe.function_named(name)
        } else {
            probe.predicate_named(name)
        };
        let symbol = symbol.ok_or_else(|| refusal("expected a fact such as `(monster {tile})`"))?;
        Ok(Self {
            symbol,
            arguments: words.map(String::from).collect(),
            value,
        })
    }

    /// `None` if it names an object that the model lacks.
    pub(super) fn atom(&self, model: &Model, tiles: [&str; 2]) -> Option<GroundAtom> {
        let objects = self
            .arguments
            .iter()
            .map(|argument| model.object_named(&filled(argument, tiles)));
        Some(GroundAtom {
            symbol: self.symbol,
            objects: objects.collect::<Option<_>>()?,
        })
    }

    pub(super) fn is_fact(&self) -> bool {
        self.value.is_none()
    }

    /// Makes it hold at the start.
    pub(super) fn state(&self, model: &mut Model, tiles: [&str; 2]) -> Result<(), Diagnostic> {
        let missing = || {
            Diagnostic::error(format!(
                "a fact of the legend names an object that the tile {} lacks",
                tiles[0]
            ))
        };
        let atom = self.atom(model, tiles).ok_or_else(missing)?;
        match self.value {
            Some(value) => model.set_initial_value(atom, value),
            None => model.set_initial(atom, true),
        }
        Ok(())
    }
}
