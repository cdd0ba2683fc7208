//! The stage that learns to which time each event belongs.

/// The family of links from an event to its time.
pub(crate) const ANCHOR: &str = "ANCHOR";
