//! The editor, the studio, and programs that embed the library.

pub(crate) mod cancelling;
pub(crate) mod editor;
pub(crate) mod embedding;
pub(crate) mod protocol;
pub(crate) mod show;
pub(crate) mod studio;
