//! A model before grounding, as plain values: to read one, and to build one.
//!
//! Everything goes by name, and a variable's name starts with `?`. As text each value is PDDL.
//!
//! ```
//! use questlab_pddl::lifted::{Action, Atom, Declaration, Effect, Formula, ModelBuilder};
//!
//! let lit = Atom::new("lit", ["?lamp"]);
//! let mut light = Action::new(Declaration::new("light", [("?lamp", "lamp")]));
//! light.effects.push(Effect::Add(lit));
//! let model = ModelBuilder::new("lamps", "dark")
//!     .subtype("lamp", "object")
//!     .predicate(Declaration::new("lit", [("?lamp", "lamp")]))
//!     .action(light)
//!     .object("porch", "lamp")
//!     .goal(Formula::Atom(Atom::new("lit", ["porch"])))
//!     .build()?;
//! assert_eq!(model.actions()[0].effects[0].to_string(), "(lit ?lamp)");
//! # Ok::<(), questlab_pddl::Error>(())
//! ```

mod builder;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod hddl;
mod syntax;
mod text;
mod view;

pub use builder::ModelBuilder;
pub use syntax::{Action, Atom, Declaration, Effect, Expression, Formula, Rule, Typed};
pub(crate) use view::Lifter;
