//! The one calendar: periods, ranges between them, lengths of time, and the TimeML values that spell them.

mod length;
mod period;
mod range;
mod value;

pub use length::Length;
pub(crate) use period::season_code;
pub use period::{Period, Precision, days_between};
pub use range::Range;
pub use value::{Origin, Value};

/// A text that is not the printed form of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// Not a [`Period`] or a [`Range`].
    #[error("expected a date such as 2024-03 or 2024-03-15, or a range such as 2024-03/2024-05 or ../2024")]
    Range,
    /// Not a [`Basis`](crate::dates::Basis).
    #[error("expected stated, duration, occurred, ongoing, story, order, note-date or unknown")]
    Basis,
}
