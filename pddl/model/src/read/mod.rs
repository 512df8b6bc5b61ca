//! Gives S-expressions their meaning as PDDL.
//!
//! The reader records a problem and goes on, so one pass finds them all. A method that returns
//! `None` has already reported why. All declarations are read before any body, so the order of
//! sections does not matter.

mod action;
mod chance;
mod declarations;
mod file_kind;
mod formula;
mod hierarchy;
pub(crate) mod mend;
mod object_fluents;
mod pasted;
mod policy;
mod problem;
mod query;
mod reader;
mod sections;
mod story;
mod symbols;
mod table;
mod trajectory;
mod typed_list;
pub(crate) mod words;

pub(crate) use file_kind::FileKind;
pub use query::QueryText;
pub use reader::ReadOptions;

use crate::hierarchy::{Hierarchy, Networks, Problem};
use crate::input::diagnostic::Error;
use crate::input::source::Source;
use crate::lifted::Model;
use reader::Reader;

impl Model {
    /// Reads and checks a domain and its problem.
    pub fn read(domain: &Source, problem: &Source, options: &ReadOptions) -> Result<Self, Error> {
        let files = [(domain, FileKind::Domain), (problem, FileKind::Problem)];
        Self::default().extended(&files, options)
    }

    /// Reads and checks a domain alone. The model has no initial facts and an empty goal.
    pub fn read_domain(domain: &Source, options: &ReadOptions) -> Result<Self, Error> {
        Self::default().extended(&[(domain, FileKind::Domain)], options)
    }

    pub(crate) fn extended(
        mut self,
        files: &[(&Source, FileKind)],
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        self.read_files(files, None, options)?;
        Ok(self)
    }

    /// HDDL is refused unless there are networks to fill.
    fn read_files(
        &mut self,
        files: &[(&Source, FileKind)],
        networks: Option<Networks>,
        options: &ReadOptions,
    ) -> Result<Option<Networks>, Error> {
        self.types.entry("object".into()).or_default();
        let mut reader = Reader {
            networks,
            ..Reader::new(self, options)
        };
        reader.lacks_problem = matches!(files, [(_, FileKind::Domain)]);
        let trees: Vec<_> = files
            .iter()
            .map(|(source, _)| reader.parse_file(source))
            .collect();
        let definitions: Vec<_> = (trees.iter().zip(files))
            .filter_map(|(tree, &(source, kind))| reader.definition(source, tree.as_ref()?, kind))
            .collect();
        if definitions.len() == files.len() {
            reader.read_sections(&definitions);
        }
        let networks = reader.networks.take();
        self.warnings = reader.finish()?;
        Ok(networks)
    }
}

impl Problem {
    /// Reads and checks a domain and its problem, in PDDL or in HDDL.
    pub fn read(domain: &Source, problem: &Source, options: &ReadOptions) -> Result<Self, Error> {
        let files = [(domain, FileKind::Domain), (problem, FileKind::Problem)];
        let mut model = Model::default();
        let mut networks = model
            .read_files(&files, Some(Networks::default()), options)?
            .unwrap_or_default();
        Ok(match networks.root.take() {
            Some(root) => Self::Hierarchical(Box::new(Hierarchy {
                model,
                networks,
                root,
            })),
            None => Self::Flat(Box::new(model)),
        })
    }

    /// Reads and checks a domain alone. It is hierarchical if it has tasks, and then asks for none of them.
    pub fn read_domain(domain: &Source, options: &ReadOptions) -> Result<Self, Error> {
        let mut model = Model::default();
        let networks = model.read_files(
            &[(domain, FileKind::Domain)],
            Some(Networks::default()),
            options,
        )?;
        Ok(
            match networks.filter(|networks| !networks.tasks.is_empty()) {
                Some(networks) => Self::Hierarchical(Box::new(Hierarchy {
                    model,
                    networks,
                    root: Default::default(),
                })),
                None => Self::Flat(Box::new(model)),
            },
        )
    }

    /// Its model. That of a hierarchy lacks the tasks.
    pub fn model(&self) -> &Model {
        match self {
            Self::Flat(model) => model,
            Self::Hierarchical(hierarchy) => &hierarchy.model,
        }
    }
}
