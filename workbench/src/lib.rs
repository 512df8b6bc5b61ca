//! What a person does with one world, as typed calls that any front end can make.

#[doc(hidden)]
pub mod agreement;
#[doc(hidden)]
pub mod draw;
#[doc(hidden)]
pub mod interval;
#[doc(hidden)]
pub mod table;
mod units;
#[doc(hidden)]
pub mod writing;

pub use agreement::AgreementTable;
pub use draw::{WorldMap, hierarchy_svg, story_svg};
pub use table::Table;
pub use units::{parse_bytes, parse_duration};
pub use writing::write_atomically;
