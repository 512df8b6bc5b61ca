//! What an editor needs to know of a file that may be half-written. All places are bytes of its text.
//!
//! Nothing here checks anything. That stays with the one reader, which takes a [`mended`] source.

mod mend;
mod names;
mod slot;
mod words;

pub use crate::source::Mend;
pub use mend::mended;
pub use names::{Declared, Definition, Index, Kind, Name, Section};
pub use slot::{Slot, slot_at};
pub use words::{CONNECTIVES, FILE_KINDS, fields_of, is_valid_name, requirements, sections_of};

use crate::sexpr::{self, Node};
use crate::source::Source;

/// Empty if even the mends leave it unreadable.
fn nodes(source: &Source) -> Vec<Node<'_>> {
    sexpr::parse(source, 0..source.text().len(), 0).unwrap_or_default()
}
