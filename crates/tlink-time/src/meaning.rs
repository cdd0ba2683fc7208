//! What an expression says, before the note's date and the narrative are brought to bear.

use std::ops::Range;

use crate::length::{Length, Unit};
use crate::pattern::{Lean, Pattern};
use crate::point::Grain;
use crate::{Class, Modifier};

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
    /// Anything whose value needs no context.
    Fixed(Class, Option<String>),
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
    pub lean: Option<Lean>,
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
    pub grain: Grain,
}

/// What an offset counts from.
#[derive(Clone, Debug)]
pub(crate) enum Anchor {
    Note,
    /// The time that the narrative has reached.
    Earlier,
    Landmark(Landmark),
    /// A course whose start the note does not date: "day 5 of antibiotics".
    Unknown,
    Stated(Box<When>),
}

/// An event from which a note counts days.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Landmark {
    Admission,
    Surgery,
    Discharge,
    /// Whatever a bare "day 5" counts from.
    Start,
}

impl Meaning {
    pub fn when(&self) -> Option<&When> {
        match self {
            Self::Date(when) | Self::Time(Some(when), _) => Some(when),
            _ => None,
        }
    }

    pub fn offset(&self) -> Option<&Offset> {
        match self.when()? {
            When::Offset(offset) => Some(offset),
            _ => None,
        }
    }

    pub fn landmark(&self) -> Option<Landmark> {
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
            Self::Fixed(class, _) => *class,
        }
    }
}

impl Named {
    pub fn new(pattern: Pattern, year: Option<Year>) -> Self {
        Self { pattern, year, weekday: None, lean: None }
    }
}

impl When {
    /// An offset as precise as its smallest unit, except that weeks count whole days.
    pub fn offset(anchor: Anchor, sign: i8, length: Length) -> Self {
        let grain = match length.smallest_unit() {
            _ if matches!(anchor, Anchor::Stated(_)) => Grain::Day,
            Unit::Year => Grain::Year,
            Unit::Month => Grain::Month,
            _ => Grain::Day,
        };
        Self::Offset(Offset { anchor, sign, length, grain })
    }

    pub fn days(anchor: Anchor, days: i32) -> Self {
        Self::offset(anchor, if days < 0 { -1 } else { 1 }, Length::of(days.abs(), Unit::Day))
    }

    /// Whether it names one day.
    pub fn is_day(&self) -> bool {
        match self {
            Self::Offset(offset) => offset.grain == Grain::Day && offset.length.is_whole_days(),
            Self::Named(Named { pattern, .. }) | Self::Within(pattern, _) => {
                !matches!(pattern, Pattern::Year | Pattern::Season(_) | Pattern::Month(_) | Pattern::Weekend)
            }
        }
    }
}

const ANCHOR_NAMES: [&str; 6] = ["ADMISSION", "SURGERY", "DISCHARGE", "START", "NOTE", "EARLIER"];

impl Offset {
    /// The value while the anchor is unknown, such as `SURGERY+P2D`.
    pub fn relative(&self) -> String {
        let [.., start, note, earlier] = ANCHOR_NAMES;
        let anchor = match self.anchor {
            Anchor::Landmark(landmark) => ANCHOR_NAMES[landmark as usize],
            Anchor::Unknown => start,
            Anchor::Note => note,
            Anchor::Earlier | Anchor::Stated(_) => earlier,
        };
        format!("{anchor}{}{}", if self.sign < 0 { '-' } else { '+' }, self.length)
    }
}

/// Whether a value still waits for its anchor.
pub(crate) fn is_relative(value: &str) -> bool {
    value.trim_start_matches('(').split_once(['+', '-']).is_some_and(|(anchor, _)| ANCHOR_NAMES.contains(&anchor))
}
