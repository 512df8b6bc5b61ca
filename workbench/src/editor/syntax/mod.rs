//! What an editor needs to know of a file that may be half-written. All places are bytes of its text.
//!
//! Nothing here checks anything. That stays with the one reader, which takes a [`mended`](questlab_pddl::mended) source.

mod names;
mod slot;

pub use names::{Declared, Definition, Index, Kind, Name, Section};
pub use slot::{Slot, slot_at};

use questlab_pddl::Source;
use questlab_pddl::syntax::{Node, parse};

/// Empty if even the mends leave it unreadable.
fn nodes(source: &Source) -> Vec<Node<'_>> {
    parse(source, 0..source.text().len(), 0).unwrap_or_default()
}
