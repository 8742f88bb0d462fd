//! The bodies of other programs' files.

pub mod praat;
pub mod sheet;
