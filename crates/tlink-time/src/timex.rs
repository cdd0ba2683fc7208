//! What a caller gets for each time expression.

use tlink_document::Span;

/// A time expression in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timex {
    /// Its place in the text, in code points.
    pub span: Span,
    /// What kind of expression it is.
    pub class: Class,
    /// Its TimeML value. Impossible dates, quantifiers and words such as "postoperative" have none.
    pub value: Option<String>,
    /// How the words qualify the value.
    pub modifier: Option<Modifier>,
}

/// THYME's classes of time expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// A day or a longer part of the calendar: "3 May", "last year".
    Date,
    /// A time of day: "10:15", "last night".
    Time,
    /// A length of time: "three weeks".
    Duration,
    /// A frequency: "twice a day".
    Set,
    /// A number of times: "twice".
    Quantifier,
    /// The time before, during or after a procedure: "postoperative".
    PrePostExp,
}

impl Class {
    /// The value of the property `Class`, such as `DATE`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Date => "DATE",
            Self::Time => "TIME",
            Self::Duration => "DURATION",
            Self::Set => "SET",
            Self::Quantifier => "QUANTIFIER",
            Self::PrePostExp => "PREPOSTEXP",
        }
    }
}

/// TimeML's qualifications of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Modifier {
    /// "About a month", or the middle of a range such as "2-3 days".
    Approx,
    /// "More than a week".
    MoreThan,
    /// "Less than a week".
    LessThan,
    /// "Early May".
    Start,
    /// "Mid-July".
    Mid,
    /// "The end of 2019".
    End,
}

impl Modifier {
    /// The value of the property `Mod`, such as `APPROX`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Approx => "APPROX",
            Self::MoreThan => "MORE_THAN",
            Self::LessThan => "LESS_THAN",
            Self::Start => "START",
            Self::Mid => "MID",
            Self::End => "END",
        }
    }
}

pub use tlink_document::DateOrder;

