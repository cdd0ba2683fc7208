//! The roles that a phrase can have, with their names in a file of rules.

#![allow(missing_docs, reason = "the files in `rules/` and `docs/cues.md` say what each list is for")]

use bitflags::bitflags;
use tlink_document::clinical::Section;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Roles {
    pub cues: Vec<Cue>,
    pub class: Class,
    pub heading: Option<Section>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cue {
    pub effects: Effects,
    pub reach: Reach,
}

bitflags! {
    /// What a cue says of the words that it reaches.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Effects: u16 {
        const NEGATED = 1;
        /// Negated, unless it is the test that had this result.
        const NEGATIVE = 1 << 1;
        const AFFIRMED = 1 << 2;
        const HEDGED = 1 << 3;
        const HYPOTHETICAL = 1 << 4;
        const GENERIC = 1 << 5;
        const FUTURE = 1 << 6;
        const PAST = 1 << 7;
        const ONGOING = 1 << 8;
        /// Past or ongoing: too weak to overrule a model.
        const HISTORY = 1 << 9;
        const OTHER = 1 << 10;
        const PATIENT = 1 << 11;
    }
}

impl Effects {
    pub const NONE: Self = Self::empty();
    pub const NEGATION: Self = Self::NEGATED.union(Self::NEGATIVE);
    pub const TIME: Self = Self::FUTURE.union(Self::PAST).union(Self::ONGOING).union(Self::HISTORY);
}

/// Which words a cue speaks of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// The next word: "non".
    Word,
    /// The phrase after it, and a list only if "or" closes it: "not".
    Phrase,
    /// The list after it: "denies".
    List,
    /// The rest of the clause, verbs and all: "will".
    Clause,
    /// The subject before it: "ruled out".
    Back,
    /// The label to which it is the answer: "fever: none".
    Answer,
    /// The finding next to it: "stroke prevention".
    Modifier,
    /// Both sides, unless they are in the past tense: "tomorrow".
    Around,
    /// Itself and its clause, where it opens one: "start".
    Order,
    /// The same, but only in a plan, because elsewhere it is a noun or adjective: "repeat".
    Step,
}

impl Reach {
    pub const NAMES: &[(&str, Self)] = &[
        ("word", Self::Word),
        ("phrase", Self::Phrase),
        ("list", Self::List),
        ("clause", Self::Clause),
        ("back", Self::Back),
        ("answer", Self::Answer),
        ("modifier", Self::Modifier),
        ("around", Self::Around),
        ("order", Self::Order),
        ("step", Self::Step),
    ];

    pub fn is_forward(self) -> bool {
        matches!(self, Self::Word | Self::Phrase | Self::List | Self::Clause)
    }
}

bitflags! {
    /// The kinds of word that shape a scope. `rules/words.txt` says what each is for.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Class: u64 {
        const IGNORE = 1;
        const END = 1 << 1;
        const AND = 1 << 2;
        const OR = 1 << 3;
        const ASIDE = 1 << 4;
        const SEQUEL = 1 << 5;
        const PREPOSITION = 1 << 6;
        const PURPOSE = 1 << 7;
        const DETERMINER = 1 << 8;
        const FILLER = 1 << 9;
        const AFFIRMER = 1 << 10;
        const AUXILIARY = 1 << 11;
        const PLURAL = 1 << 12;
        const PAST = 1 << 13;
        const PRESENT = 1 << 14;
        const PARTICIPLE = 1 << 15;
        const SEEN = 1 << 16;
        const PERSON = 1 << 17;
        const RELATIVE = 1 << 18;
        const WITNESS = 1 << 19;
        const FINDING = 1 << 20;
        const LASTING = 1 << 21;
        const TEST = 1 << 22;
        const PROCEDURE = 1 << 23;
        const WHO = 1 << 24;
        const LIMIT = 1 << 25;
        const PRONOUN = 1 << 26;
        const ALERT = 1 << 27;
        const MALE = 1 << 30;
        const FEMALE = 1 << 31;
        const LAPSE = 1 << 32;
        const EXCLUDE = 1 << 33;
        const DONE = 1 << 34;
        const COMMON = 1 << 35;
        const DEATH = 1 << 36;
        const HARDLY = 1 << 37;
        const CONTACT = 1 << 38;
        // No list gives these.
        const NUMBER = 1 << 28;
        const MARK = 1 << 29;
    }
}

impl Class {
    pub const NONE: Self = Self::empty();
    pub const VERB: Self = Self::PAST.union(Self::PRESENT);
    pub const SUBJECT: Self = Self::PERSON.union(Self::PRONOUN);
    pub const CONDITION: Self = Self::FINDING.union(Self::LASTING);
    pub const ACT: Self = Self::TEST.union(Self::PROCEDURE);
    /// The classes that leave open what part of speech a word is.
    pub const OPEN: Self = Self::WITNESS
        .union(Self::ALERT)
        .union(Self::MALE)
        .union(Self::FEMALE)
        .union(Self::LAPSE)
        .union(Self::EXCLUDE)
        .union(Self::DONE)
        .union(Self::COMMON)
        .union(Self::DEATH)
        .union(Self::HARDLY)
        .union(Self::CONTACT);
    /// What opens a phrase that hangs on another.
    pub const LINK: Self =
        Self::ASIDE.union(Self::SEQUEL).union(Self::PREPOSITION).union(Self::PURPOSE).union(Self::LIMIT);
    /// What adds nothing to a phrase.
    pub const SLIGHT: Self = Self::DETERMINER.union(Self::FILLER).union(Self::MARK);
}

bitflags! {
    /// What a single word says of the times and events around it. `rules/times.txt` and `rules/dating.txt` explain each.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Role: u64 {
        const AMBIGUOUS = 1 << 0;
        const BEFORE_DAY = 1 << 1;
        const BEFORE_PERIOD = 1 << 2;
        const BEFORE_LENGTH = 1 << 3;
        const RANGE = 1 << 4;
        const QUANTITY = 1 << 5;
        const MEASURE = 1 << 6;
        const AGED = 1 << 7;
        const TITLE = 1 << 8;
        const IDENTIFIER = 1 << 9;
        const BIRTH = 1 << 10;
        const VAGUE = 1 << 11;
        const ADMISSION = 1 << 12;
        const DISCHARGE = 1 << 13;
        const SURGERY = 1 << 14;
        const OPERATION = 1 << 15;
        const OUTSET = 1 << 16;
        const DETACHES = 1 << 17;
        const REFERS = 1 << 18;
        const VISIT = 1 << 19;
        const START = 1 << 20;
        const STOP = 1 << 21;
        const GO_ON = 1 << 22;
        const AGAIN = 1 << 23;
        const SWITCH = 1 << 24;
        const NOT = 1 << 25;
        const FINDING = 1 << 26;
        const HISTORY = 1 << 27;
        const DOSE = 1 << 28;
        const AT = 1 << 29;
        const SINCE = 1 << 30;
        const FROM = 1 << 31;
        const BETWEEN = 1 << 32;
        const UNTIL = 1 << 33;
        const TO = 1 << 34;
        const BY = 1 << 35;
        const BEFORE = 1 << 36;
        const AFTER = 1 << 37;
        const FOR = 1 << 38;
        const WITH = 1 << 39;
        const OF = 1 << 40;
        const ON = 1 << 41;
        const RECENT = 1 << 42;
        const OFFSET = 1 << 43;
        const EVERY = 1 << 44;
        const FILLER = 1 << 45;
        const SHIFT = 1 << 46;
        const CORRECTION = 1 << 47;
        const BREAK = 1 << 56;
        const AHEAD = 1 << 57;
        const VACCINATION = 1 << 58;
        const PRESENTATION = 1 << 59;
    }
}

impl Role {
    /// The verbs that start or stop something, or say that it goes on.
    pub const ASPECT: Self = Self::START.union(Self::STOP).union(Self::GO_ON);
}

/// What a token stands for by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sense {
    Word,
    /// Punctuation or a symbol.
    Mark,
    /// What a de-identifier left.
    Masked,
    Digits(u32),
    Cardinal(u32),
    Ordinal(u32),
    Month(i8),
    /// Monday is 1.
    Weekday(i8),
    /// So many of a unit: a fortnight is two weeks.
    Unit(u8, TimeUnit),
    Season(Season),
    /// A part of the day, by its TimeML code.
    Part(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeUnit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// A northern season, numbered by its first month.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Season {
    Spring = 3,
    Summer = 6,
    Autumn = 9,
    Winter = 12,
}

impl Sense {
    /// The sense that is written as in `month 5` or `2 week`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        use TimeUnit::{Day, Hour, Minute, Month, Second, Week, Year};
        let (kind, value) = text.trim().split_once(' ')?;
        let place = |names: &str| names.split(' ').position(|name| name == value);
        Some(match kind {
            "number" => Self::Cardinal(value.parse().ok().filter(|&number| number < 100)?),
            "ordinal" => Self::Ordinal(value.parse().ok().filter(|&number| number < 100)?),
            "month" => Self::Month(value.parse().ok().filter(|month| (1..=12).contains(month))?),
            "weekday" => Self::Weekday(value.parse().ok().filter(|day| (1..=7).contains(day))?),
            "season" => Self::Season(
                [Season::Spring, Season::Summer, Season::Autumn, Season::Winter][place("spring summer autumn winter")?],
            ),
            "part" => Self::Part(["MO", "AF", "EV", "NI"][place("morning afternoon evening night")?]),
            _ => Self::Unit(
                kind.parse().ok()?,
                [Second, Minute, Hour, Day, Week, Month, Year][place("second minute hour day week month year")?],
            ),
        })
    }
}
