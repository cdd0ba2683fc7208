//! What an expression says, before the note's date and the narrative are brought to bear.

use std::ops::Range;

use tlink_syntax::TimeUnit as Unit;

use crate::calendar::{Length, Origin, Precision};
use crate::pattern::{Occurrence, Pattern};
use crate::{Class, DateOrder, Modifier};

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub tokens: Range<usize>,
    pub meaning: Meaning,
    pub modifier: Option<Modifier>,
}

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Date(When),
    /// A time of day as it follows the `T` of a value, on a stated day or on the one in hand.
    Time(Option<When>, String),
    Overnight,
    Duration(Length),
    Set(Repeat),
    /// Anything whose value needs no context.
    Fixed(Class, Option<String>),
}

/// A frequency, in TimeML's three parts.
#[derive(Clone, Debug)]
pub(crate) struct Repeat {
    /// The period, such as `P1W`.
    pub value: String,
    /// How often in each period: `3X` for times, `3D` for days.
    pub freq: String,
    /// `EVERY` or `EACH`.
    pub quant: &'static str,
}

/// A way of naming a place on the calendar.
#[derive(Clone, Debug)]
pub(crate) enum When {
    Named(Named),
    Offset(Offset),
    /// An occurrence within another period: "Tuesday of next week", "that December".
    Within(Pattern, Box<When>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Named {
    pub pattern: Pattern,
    pub year: Option<Year>,
    pub weekday: Option<i8>,
    pub occurrence: Option<Occurrence>,
    /// For figures that could be read either way round, the other reading.
    pub swapped: Option<Pattern>,
    /// For figures that could not, their order.
    pub proves: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Year {
    Full(i16),
    /// The last two digits.
    Short(i16),
}

#[derive(Clone, Debug)]
pub(crate) struct Offset {
    pub anchor: Anchor,
    pub sign: i8,
    pub length: Length,
    pub precision: Precision,
}

/// What an offset counts from.
#[derive(Clone, Debug)]
pub(crate) enum Anchor {
    Note,
    /// The time that the narrative has reached.
    Earlier,
    Landmark(Origin),
    /// A course whose start the note does not date: "day 5 of antibiotics".
    Unknown,
    Stated(Box<When>),
    /// The last time that the note told of what this token names: "two days after the infusion".
    Mention(usize),
    Birth,
}

impl Meaning {
    pub fn when(&self) -> Option<&When> {
        match self {
            Self::Date(when) | Self::Time(Some(when), _) => Some(when),
            _ => None,
        }
    }

    pub fn named(&self) -> Option<&Named> {
        if let When::Named(named) = self.when()? { Some(named) } else { None }
    }

    pub fn offset(&self) -> Option<&Offset> {
        match self.when()? {
            When::Offset(offset) => Some(offset),
            _ => None,
        }
    }

    pub fn landmark(&self) -> Option<Origin> {
        match self.offset()?.anchor {
            Anchor::Landmark(landmark) => Some(landmark),
            _ => None,
        }
    }

    pub fn class(&self) -> Class {
        match self {
            Self::Date(When::Offset(offset)) if !offset.length.is_whole_days() => Class::Time,
            Self::Date(_) => Class::Date,
            Self::Time(..) | Self::Overnight => Class::Time,
            Self::Duration(_) => Class::Duration,
            Self::Set(_) => Class::Set,
            Self::Fixed(class, _) => *class,
        }
    }
}

impl Named {
    pub fn new(pattern: Pattern, year: Option<Year>) -> Self {
        Self { pattern, year, weekday: None, occurrence: None, swapped: None, proves: None }
    }
}

impl When {
    /// An offset as precise as its smallest unit, except that weeks count whole days.
    pub fn offset(anchor: Anchor, sign: i8, length: Length) -> Self {
        let precision = match length.smallest_unit() {
            _ if matches!(anchor, Anchor::Stated(_)) => Precision::Day,
            Unit::Year => Precision::Year,
            Unit::Month => Precision::Month,
            _ => Precision::Day,
        };
        Self::Offset(Offset { anchor, sign, length, precision })
    }

    pub fn days(anchor: Anchor, days: i32) -> Self {
        Self::offset(anchor, if days < 0 { -1 } else { 1 }, Length::of(days.abs(), Unit::Day))
    }

    /// Whether it names one day.
    pub fn is_day(&self) -> bool {
        match self {
            Self::Offset(offset) => offset.precision == Precision::Day && offset.length.is_whole_days(),
            Self::Named(Named { pattern, .. }) | Self::Within(pattern, _) => {
                !matches!(pattern, Pattern::Year | Pattern::Season(_) | Pattern::Month(_) | Pattern::Weekend)
            }
        }
    }
}

impl Offset {
    /// The value while the anchor is unknown, such as `SURGERY+P2D`.
    pub fn relative(&self) -> String {
        let origin = match self.anchor {
            Anchor::Landmark(landmark) => landmark,
            Anchor::Unknown => Origin::Start,
            Anchor::Note => Origin::Note,
            Anchor::Birth => Origin::Birth,
            Anchor::Earlier | Anchor::Stated(_) | Anchor::Mention(_) => Origin::Earlier,
        };
        format!("{}{}{}", origin.as_str(), if self.sign < 0 { '-' } else { '+' }, self.length)
    }
}

impl Year {
    /// The year, where one of two digits is no later than `latest`.
    pub fn full(self, latest: i16) -> i16 {
        match self {
            Self::Full(year) => year,
            Self::Short(short) => latest - (latest - short).rem_euclid(100),
        }
    }
}
