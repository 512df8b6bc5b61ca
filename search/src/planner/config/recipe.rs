//! A part of a search as text, such as `max(mine(depth=3),lmcut)`, and the catalog of such names.

use super::builder::HeuristicBuilder;
use super::names::HeuristicKind;
use crate::planner::abstractions::Sources;
use crate::planner::heuristics::{Combined, Heuristic};
use crate::planner::parts::open_list::{Lifo, OpenList};
use crate::planner::parts::stubborn::Stubborn;
use crate::planner::parts::{Parts, Pruning};
use questlab_pddl::{Diagnostic, Error};
use questlab_task::Task;
use std::fmt;
use std::str::FromStr;

const MAX_DEPTH: usize = 32;

/// Makes a heuristic for a task, from the arguments that its name was given.
pub type MakeHeuristic =
    for<'t> fn(&'t Task, &mut Arguments<'_, 't>) -> Result<Box<dyn Heuristic + 't>, Error>;
/// The same for a pruning rule.
pub type MakePruning =
    for<'t> fn(&'t Task, &mut Arguments<'_, 't>) -> Result<Box<dyn Pruning + 't>, Error>;
/// The same for an open list.
pub type MakeOpenList =
    for<'t> fn(&'t Task, &mut Arguments<'_, 't>) -> Result<Box<dyn OpenList + 't>, Error>;

#[derive(Clone, Copy, Debug)]
enum Maker {
    BuiltIn(HeuristicKind),
    Heuristic(MakeHeuristic),
    Pruning(MakePruning),
    OpenList(MakeOpenList),
}

/// What a [`Recipe`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PartKind {
    /// A [`Heuristic`].
    Heuristic,
    /// A [`Pruning`] rule.
    Pruning,
    /// An [`OpenList`].
    OpenList,
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Heuristic => "heuristic",
            Self::Pruning => "pruning rule",
            Self::OpenList => "open list",
        })
    }
}

impl Maker {
    fn kind(self) -> PartKind {
        match self {
            Self::BuiltIn(_) | Self::Heuristic(_) => PartKind::Heuristic,
            Self::Pruning(_) => PartKind::Pruning,
            Self::OpenList(_) => PartKind::OpenList,
        }
    }
}

/// The parts that text can name. The default has the built-in ones. A later entry hides an earlier
/// one of its name.
#[derive(Clone, Debug)]
pub struct Catalog(Vec<(&'static str, Maker)>);

impl Default for Catalog {
    fn default() -> Self {
        let built_in =
            |&name: &&'static str| Some((name, Maker::BuiltIn(HeuristicKind::named(name)?)));
        Self(HeuristicKind::NAMES.iter().filter_map(built_in).collect())
            .heuristic("max", |_, arguments| {
                Ok(Box::new(Combined::max(arguments.heuristics()?)))
            })
            .heuristic("sum", |_, arguments| {
                Ok(Box::new(Combined::sum(arguments.heuristics()?)))
            })
            .heuristic("scaled", |_, arguments| {
                let factor = arguments.value_in("by", 0.0..=1e15, 1.0)?;
                Ok(Box::new(Combined::scaled(arguments.heuristic()?, factor)))
            })
            .pruning("stubborn", |task, arguments| {
                let least = arguments.value_in("least", 0.0..=1.0, Stubborn::LEAST_SHARE)?;
                Ok(Box::new(Stubborn::new(
                    task,
                    arguments.builder.finite(),
                    least,
                )))
            })
            .open_list("lifo", |_, _| Ok(Box::<Lifo>::default()))
    }
}

impl Catalog {
    /// Adds a heuristic.
    #[must_use]
    pub fn heuristic(mut self, name: &'static str, make: MakeHeuristic) -> Self {
        self.0.push((name, Maker::Heuristic(make)));
        self
    }

    /// Adds a pruning rule.
    #[must_use]
    pub fn pruning(mut self, name: &'static str, make: MakePruning) -> Self {
        self.0.push((name, Maker::Pruning(make)));
        self
    }

    /// Adds an open list.
    #[must_use]
    pub fn open_list(mut self, name: &'static str, make: MakeOpenList) -> Self {
        self.0.push((name, Maker::OpenList(make)));
        self
    }

    /// The names of one kind of part, or of all.
    pub fn names(&self, kind: Option<PartKind>) -> Vec<&'static str> {
        let wanted = self
            .0
            .iter()
            .filter(|(_, maker)| kind.is_none_or(|kind| maker.kind() == kind));
        wanted.map(|&(name, _)| name).collect()
    }

    /// Reads parts of one kind, separated by commas.
    pub fn recipes(&self, text: &str, kind: PartKind) -> Result<Vec<Recipe>, Error> {
        words(text)?
            .into_iter()
            .map(|word| Ok(self.read(word, Some(kind))?))
            .collect()
    }

    /// Reads one part.
    pub fn recipe(&self, text: &str, kind: PartKind) -> Result<Recipe, Error> {
        let [one] = self
            .recipes(text, kind)?
            .try_into()
            .map_err(|_| Diagnostic::error(format!("only one {kind} can stand here")))?;
        Ok(one)
    }

    /// The brackets of `text` have been checked by [`words`].
    pub(crate) fn read(&self, text: &str, kind: Option<PartKind>) -> Result<Recipe, Diagnostic> {
        let (name, rest) = text.split_once('(').unwrap_or((text, ")"));
        let name = name.trim();
        let is_it = |(known, maker): &&(&str, Maker)| {
            *known == name && kind.is_none_or(|it| maker.kind() == it)
        };
        let Some(&(name, maker)) = self.0.iter().rfind(is_it) else {
            let what = kind.map_or("part".into(), |kind| kind.to_string());
            let known = self.names(kind);
            let listed = format!("there are {}", known.join(", "));
            return Err(Diagnostic::error(format!("unknown {what} `{name}`"))
                .suggesting(name, known)
                .with_help(listed));
        };
        let Some(arguments) = rest.strip_suffix(')') else {
            return Err(Diagnostic::error(format!(
                "a comma is missing after a `)` in `{text}`"
            )));
        };
        let mut recipe = Recipe {
            name,
            maker,
            settings: Vec::new(),
            inner: Vec::new(),
        };
        for word in words(arguments)?
            .into_iter()
            .filter(|word| !word.is_empty())
        {
            match word.split_once('=').filter(|(key, _)| !key.contains('(')) {
                Some((key, _)) if recipe.settings.iter().any(|(known, _)| known == key.trim()) => {
                    return Err(Diagnostic::error(format!(
                        "`{name}` is given `{}` twice",
                        key.trim()
                    )));
                }
                Some((key, value)) => recipe
                    .settings
                    .push((key.trim().into(), value.trim().into())),
                None => recipe
                    .inner
                    .push(self.read(word, Some(PartKind::Heuristic))?),
            }
        }
        Ok(recipe)
    }
}

/// Splits text at the commas outside brackets.
pub(crate) fn words(text: &str) -> Result<Vec<&str>, Diagnostic> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            '(' if depth == MAX_DEPTH => {
                return Err(Diagnostic::error(format!(
                    "parts nest at most {MAX_DEPTH} deep"
                )));
            }
            '(' => depth += 1,
            ')' if depth == 0 => {
                return Err(Diagnostic::error(format!("a `)` too many in `{text}`")));
            }
            ')' => depth -= 1,
            ',' if depth == 0 => {
                words.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    if depth > 0 {
        return Err(Diagnostic::error(format!("a `)` is missing in `{text}`")));
    }
    words.push(text[start..].trim());
    Ok(words)
}

/// A named part with its arguments, which can be made for any task.
#[derive(Clone, Debug)]
pub struct Recipe {
    name: &'static str,
    maker: Maker,
    settings: Vec<(String, String)>,
    inner: Vec<Recipe>,
}

impl From<HeuristicKind> for Recipe {
    fn from(kind: HeuristicKind) -> Self {
        Self {
            name: kind.name(),
            maker: Maker::BuiltIn(kind),
            settings: Vec::new(),
            inner: Vec::new(),
        }
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        (self.name, &self.settings, &self.inner) == (other.name, &other.settings, &other.inner)
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = self
            .settings
            .iter()
            .map(|(key, value)| format!("{key}={value}"));
        let arguments: Vec<_> = self
            .inner
            .iter()
            .map(Self::to_string)
            .chain(settings)
            .collect();
        if arguments.is_empty() {
            f.write_str(self.name)
        } else {
            write!(f, "{}({})", self.name, arguments.join(","))
        }
    }
}

impl Recipe {
    /// What it makes.
    pub fn kind(&self) -> PartKind {
        self.maker.kind()
    }

    /// The built-in heuristic, if it is just the name of one.
    pub fn built_in(&self) -> Option<HeuristicKind> {
        match self.maker {
            Maker::BuiltIn(kind) if self.settings.is_empty() && self.inner.is_empty() => Some(kind),
            _ => None,
        }
    }

    pub(crate) fn heuristic<'t>(
        &self,
        builder: &HeuristicBuilder<'t>,
    ) -> Result<Box<dyn Heuristic + 't>, Error> {
        let mut parts = Parts::default();
        self.add_to(&mut parts, builder)?;
        parts
            .heuristics
            .pop()
            .ok_or_else(|| Diagnostic::error(format!("`{self}` is no heuristic")).into())
    }

    pub(crate) fn add_to<'t>(
        &self,
        parts: &mut Parts<'t>,
        builder: &HeuristicBuilder<'t>,
    ) -> Result<(), Error> {
        let task = builder.task;
        let mut arguments = Arguments {
            recipe: self,
            builder,
            asked: Vec::new(),
            takes_heuristics: false,
        };
        match self.maker {
            Maker::BuiltIn(HeuristicKind::Scp) => {
                let patterns = arguments.value("patterns", true)?;
                let cartesian = arguments.value("cartesian", true)?;
                let explicit = arguments.value("explicit", true)?;
                parts.heuristics.push(Box::new(builder.scp(Sources {
                    patterns,
                    cartesian,
                    explicit,
                })));
            }
            Maker::BuiltIn(kind) => {
                kind.check(task)?;
                parts.heuristics.push(builder.build(kind));
            }
            Maker::Heuristic(make) => parts.heuristics.push(make(task, &mut arguments)?),
            Maker::Pruning(make) => parts.pruning.push(make(task, &mut arguments)?),
            Maker::OpenList(_) if parts.open_list.is_some() => {
                return Err(Diagnostic::error("a search has one open list").into());
            }
            Maker::OpenList(make) => parts.open_list = Some(make(task, &mut arguments)?),
        }
        Ok(arguments.check_all_taken()?)
    }
}

/// What stands in brackets after a part's name. One that is not asked for is an error.
pub struct Arguments<'r, 't> {
    recipe: &'r Recipe,
    builder: &'r HeuristicBuilder<'t>,
    asked: Vec<&'static str>,
    takes_heuristics: bool,
}

impl<'t> Arguments<'_, 't> {
    /// The value after `key=`, or else the default.
    pub fn value<T: FromStr + fmt::Display>(
        &mut self,
        key: &'static str,
        default: T,
    ) -> Result<T, Error> {
        self.asked.push(key);
        let Some((_, text)) = self.recipe.settings.iter().find(|(given, _)| given == key) else {
            return Ok(default);
        };
        text.parse().map_err(|_| {
            let message = format!("`{}` cannot take `{key}={text}`", self.recipe.name);
            Diagnostic::error(message)
                .with_help(format!("the default is `{key}={default}`"))
                .into()
        })
    }

    /// The same for a number that must lie in a range.
    pub fn value_in<T>(
        &mut self,
        key: &'static str,
        range: std::ops::RangeInclusive<T>,
        default: T,
    ) -> Result<T, Error>
    where
        T: FromStr + fmt::Display + PartialOrd,
    {
        let value = self.value(key, default)?;
        if range.contains(&value) {
            return Ok(value);
        }
        let name = self.recipe.name;
        Err(Diagnostic::error(format!(
            "`{key}` of `{name}` lies between {} and {}",
            range.start(),
            range.end()
        ))
        .into())
    }

    /// The heuristics in the brackets, of which there must be one or more.
    pub fn heuristics(&mut self) -> Result<Vec<Box<dyn Heuristic + 't>>, Error> {
        self.takes_heuristics = true;
        let Recipe { name, inner, .. } = self.recipe;
        if inner.is_empty() {
            return Err(Diagnostic::error(format!(
                "`{name}` takes a heuristic, as in `{name}(hmax)`"
            ))
            .into());
        }
        inner
            .iter()
            .map(|recipe| recipe.heuristic(self.builder))
            .collect()
    }

    /// The one heuristic in the brackets.
    pub fn heuristic(&mut self) -> Result<Box<dyn Heuristic + 't>, Error> {
        if self.recipe.inner.len() > 1 {
            return Err(Diagnostic::error(format!(
                "`{}` takes only one heuristic",
                self.recipe.name
            ))
            .into());
        }
        Ok(self.heuristics()?.remove(0))
    }

    fn check_all_taken(&self) -> Result<(), Diagnostic> {
        let Recipe {
            name,
            settings,
            inner,
            ..
        } = self.recipe;
        if let Some((key, _)) = settings
            .iter()
            .find(|(key, _)| !self.asked.contains(&&**key))
        {
            let known = if self.asked.is_empty() {
                "none".into()
            } else {
                self.asked.join(", ")
            };
            let unknown = Diagnostic::error(format!("`{name}` has no parameter `{key}`"));
            Err(unknown
                .suggesting(key, self.asked.iter().copied())
                .with_help(format!("it takes {known}")))
        } else if !inner.is_empty() && !self.takes_heuristics {
            Err(Diagnostic::error(format!(
                "`{name}` takes no heuristic in its brackets"
            )))
        } else {
            Ok(())
        }
    }
}
