//! Characters with goals of their own.

mod characters;
mod definition;
mod real_data;
mod telling;
