//! The clinical annotations of a document, as types. They have THYME's names and values.
//!
//! One rule holds for every name and value: letter case and surrounding space do not matter, `_`, `-` and `/` are alike,
//! and a blank value is a missing one, since Anafora writes a field that nobody filled in as an empty one.

use std::fmt;

use jiff::civil::Date;

pub use crate::context::Context;
use crate::{Document, Entity, Properties, Relation, Span};

/// The property that holds a time's TimeML value.
pub const VALUE: &str = "Value";
/// The property that names a concept of which an event is a mention. It may be repeated.
pub const CONCEPT: &str = "Concept";
/// The property that holds the code of an event's first concept, as `VOCABULARY:CODE`.
pub const CODE: &str = "Code";
/// The property that holds OMOP's id for that concept.
pub const CONCEPT_ID: &str = "ConceptId";
/// The property that holds a drug's dose, in the note's words.
pub const DOSE: &str = "Dose";
/// The property that holds a test's result, in the note's words.
pub const RESULT: &str = "Result";
const REASON: &str = "Reason";
const REASON_SPAN: &str = "ReasonSpan";

/// A property that takes one of a few values.
pub trait Property: Copy {
    /// The property's name.
    const NAME: &str;
    /// The value as it is written.
    fn value(self) -> &'static str;
    /// The value that `text` spells.
    fn read(text: &str) -> Option<Self>;
}

/// Declares an enum with each variant's spelling, and any others that are read.
macro_rules! spelt {
    ($(#[$doc:meta])* $name:ident $(as $property:literal)? $(else $other:ident)? {
        $($(#[$variant_doc:meta])* $variant:ident = $spelling:literal $(| $alias:literal)*,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* #[doc = concat!("`", $spelling, "`.")] $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// How it is written.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $spelling,)*
                }
            }

            /// The value that `text` spells.
            pub fn parse(text: &str) -> Option<Self> {
                let text = text.trim();
                $(if is_spelt(text, $spelling) $(|| is_spelt(text, $alias))* {
                    return Some(Self::$variant);
                })*
                None$(.or((!text.is_empty()).then_some(Self::$other)))?
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        $(impl Property for $name {
            const NAME: &str = $property;

            fn value(self) -> &'static str {
                self.as_str()
            }

            fn read(text: &str) -> Option<Self> {
                Self::parse(text)
            }
        })?
    };
}

fn is_spelt(text: &str, spelling: &str) -> bool {
    let plain = |byte: u8| if matches!(byte, b'_' | b'/') { b'-' } else { byte.to_ascii_lowercase() };
    text.len() == spelling.len() && text.bytes().map(plain).eq(spelling.bytes().map(plain))
}

spelt! {
    /// The type of a clinical entity.
    EntityType {
        Event = "EVENT",
        Timex = "TIMEX3",
        /// The note's own date,
        DocTime = "DOCTIME",
        /// The date of a section,
        SectionTime = "SECTIONTIME",
    }
}

spelt! {
    /// What sort of thing an event is.
    Kind as "Kind" {
        /// A disease, a symptom or a finding:
        Problem = "problem" | "condition" | "diagnosis" | "disease" | "symptom",
        Drug = "drug" | "medication" | "medicine",
        Procedure = "procedure",
        Test = "test" | "lab",
        /// An admission, a discharge, a visit or death:
        Encounter = "encounter",
        /// Anything else, such as a verb of reporting:
        Other = "other",
    }
}

spelt! {
    /// When an event is, as seen from the note's date.
    DocTimeRel as "DocTimeRel" {
        Before = "BEFORE",
        Overlap = "OVERLAP",
        /// It began earlier and goes on,
        BeforeOverlap = "BEFORE/OVERLAP",
        After = "AFTER",
    }
}

spelt! {
    /// Whether an event is affirmed or denied.
    Polarity as "Polarity" {
        Positive = "POS" | "POSITIVE",
        Negative = "NEG" | "NEGATIVE",
    }
}

spelt! {
    /// Whether an event is told as a fact.
    Modality as "ContextualModality" {
        Actual = "ACTUAL",
        Hedged = "HEDGED",
        Hypothetical = "HYPOTHETICAL" | "HYPOTHETICAL-IF",
        Generic = "GENERIC",
    }
}

spelt! {
    /// Whose event it is. Schemas name many kinds of relative, so any unknown value is someone else.
    Subject as "Subject" else Other {
        Patient = "PATIENT" | "N/A",
        Other = "OTHER",
    }
}

spelt! {
    /// The kind of heading under which something stands.
    Section as "Section" {
        Complaint = "complaint",
        PresentIllness = "present_illness",
        PastHistory = "past_history",
        FamilyHistory = "family_history",
        SocialHistory = "social_history",
        Medications = "medications",
        Allergies = "allergies",
        ReviewOfSystems = "review_of_systems",
        Examination = "examination",
        Results = "results",
        Procedure = "procedure",
        HospitalCourse = "hospital_course",
        Assessment = "assessment",
        AssessmentAndPlan = "assessment_and_plan",
        Plan = "plan",
        Instructions = "instructions",
        WarningSigns = "warning_signs",
        FollowUp = "follow_up",
        /// No heading, or one that only ends the section before it,
        Other = "other",
    }
}

impl Section {
    /// Whether a phrase with no verb names something still to be done.
    pub fn is_plan(self) -> bool {
        matches!(self, Self::Plan | Self::Instructions | Self::FollowUp)
    }

    /// Whether things to do may be listed in it.
    pub fn has_orders(self) -> bool {
        self.is_plan() || self == Self::AssessmentAndPlan
    }
}

spelt! {
    /// The class of a time expression.
    TimeClass as "Class" {
        /// A day or a longer part of the calendar, as "3 May" or "last year":
        Date = "DATE",
        /// A time of day, as "10:15" or "last night":
        Time = "TIME",
        /// A length of time:
        Duration = "DURATION",
        /// A frequency, as "twice a day":
        Set = "SET",
        /// A number of times:
        Quantifier = "QUANTIFIER",
        /// The time before, during or after a procedure:
        PrePostExp = "PREPOSTEXP",
    }
}

spelt! {
    /// How the words of a time qualify its value.
    TimeModifier as "Mod" {
        /// "About a month", or the middle of a range such as "2-3 days":
        Approx = "APPROX",
        MoreThan = "MORE_THAN",
        LessThan = "LESS_THAN",
        /// "Early May":
        Start = "START",
        Mid = "MID",
        End = "END",
    }
}

spelt! {
    /// The order of the numbers in a date. As a time's property, it marks a date such as 3/5/24 that nothing settled.
    DateOrder as "AssumedOrder" {
        /// 12/31/2024,
        MonthFirst = "mdy",
        /// 31/12/2024,
        DayFirst = "dmy",
        /// 24/12/31,
        YearFirst = "ymd",
    }
}

spelt! {
    /// What a temporal or an aspectual link says of its source and its target.
    LinkLabel {
        Before = "BEFORE",
        After = "AFTER",
        Contains = "CONTAINS" | "CONTAINS-SUBEVENT" | "INCLUDES",
        Within = "IS_INCLUDED" | "DURING",
        Overlap = "OVERLAP" | "NOTED-ON",
        Simultaneous = "SIMULTANEOUS",
        BeginsOn = "BEGINS-ON",
        EndsOn = "ENDS-ON",
        Initiates = "INITIATES",
        Terminates = "TERMINATES",
        Continues = "CONTINUES",
        Reinitiates = "REINITIATES",
    }
}

impl LinkLabel {
    /// Whether it is an ALINK's, from a word such as "stopped" to what was stopped.
    pub fn is_aspectual(self) -> bool {
        self >= Self::Initiates
    }
}

spelt! {
    /// How an event stands to the time that anchors it. As a property, it says so of the note's date.
    Placement as "NoteAnchor" {
        /// The whole of it lies within the time:
        At = "at",
        /// It started then. If the time is a length, it had gone on for that long:
        Starts = "start",
        /// It ended then:
        Ends = "end",
        /// It was going on then:
        GoingOn = "on",
        /// It was over by then:
        Before = "before",
        /// It had started by then:
        Begun = "by",
        After = "after",
        /// The time is its length:
        Lasts = "for",
    }
}

spelt! {
    /// Something that an event's sentence shows.
    Flag {
        /// A time in the note anchors the event:
        Dated = "dated",
        /// That time is counted, as "two weeks ago" is, and so is rough:
        Relative = "relative",
        /// The event is started again:
        Restart = "restart",
        /// It stands in a list of current drugs:
        Listed = "listed",
        /// A verb says that it is going on:
        Current = "current",
        /// The sentence corrects an earlier one:
        Correction = "correction",
        /// It is told as past history:
        Background = "background",
        /// It is told with the patient's arrival:
        Opening = "opening",
        /// Its words are an abbreviation that the sentence defines:
        Abbreviation = "abbreviation",
    }
}

/// The family of links by which an annotator gives an event its time. Its labels are those of a [`Placement`].
pub const ANCHOR: &str = "ANCHOR";

/// The time by which an event is dated.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Anchor {
    /// How the event stands to it.
    pub how: Placement,
    /// The id of the time, or of another event. `None` is the note's date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// For a length that leads up to another time than the note's, that time's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// Whether the time stands in another sentence, from which the story carries it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub story: bool,
    /// Whether it is started again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub again: bool,
    /// The probability that this is right.
    pub score: f32,
}

impl Anchor {
    /// An anchor within the event's own sentence.
    pub fn new(how: Placement, to: Option<String>, score: f32) -> Self {
        Self { how, to, until: None, story: false, again: false, score }
    }
}

spelt! {
    /// Whether an event really happened to the patient, and if not, why not.
    Standing {
        Happened = "happened",
        /// Its DocTimeRel is `AFTER`:
        Planned = "planned",
        /// Its ContextualModality is not `ACTUAL`:
        Hypothetical = "hypothetical",
        /// Its Polarity is `NEG`:
        Negated = "negated",
        /// Its Subject is not the patient:
        OtherPerson = "other-person",
    }
}

impl Standing {
    /// The standing that an event's properties give it. Where several apply, the one listed last wins.
    pub fn of(properties: &Properties) -> Self {
        if properties.typed() == Some(Subject::Other) {
            Self::OtherPerson
        } else if properties.typed() == Some(Polarity::Negative) {
            Self::Negated
        } else if properties.typed().is_some_and(|modality: Modality| modality != Modality::Actual) {
            Self::Hypothetical
        } else if properties.typed() == Some(DocTimeRel::After) {
            Self::Planned
        } else {
            Self::Happened
        }
    }
}

/// Why an event is set apart from those that happened: a cue, a heading or a date.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// Its words in the note.
    pub words: String,
    /// Where they stand.
    pub span: Option<Span>,
}

impl Properties {
    /// The values of `name` that are not blank.
    pub fn stated<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        let named = self.iter().filter(move |(key, _)| key.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
    }

    /// Whether `name` has a value, even one that tlink does not know.
    pub fn states(&self, name: &str) -> bool {
        self.stated(name).next().is_some()
    }

    /// The value of a property, if it has one that is known.
    pub fn typed<P: Property>(&self) -> Option<P> {
        P::read(self.stated(P::NAME).next()?)
    }

    /// Gives a property this value in place of any other.
    pub fn set<P: Property>(&mut self, value: P) {
        self.replace(P::NAME, value.value());
    }

    /// Gives a property this value, unless it has one.
    pub fn fill<P: Property>(&mut self, value: P) {
        if !self.states(P::NAME) {
            self.set(value);
        }
    }

    /// Gives `name` this value in place of any other.
    pub fn replace(&mut self, name: &str, value: impl Into<String>) {
        self.remove(name);
        self.push(name, value);
    }

    /// Takes out every value of `name`.
    pub fn remove(&mut self, name: &str) {
        self.retain(|key, _| !key.eq_ignore_ascii_case(name));
    }

    /// Why the event is set apart, if that is known.
    pub fn reason(&self) -> Option<Reason> {
        let span = |text: &str| {
            let (begin, end) = text.split_once(',')?;
            Some(Span::new(begin.parse().ok()?, end.parse().ok()?))
        };
        Some(Reason { words: self.stated(REASON).next()?.into(), span: self.stated(REASON_SPAN).next().and_then(span) })
    }

    /// Records why the event is set apart, or that it is not.
    pub fn set_reason(&mut self, reason: Option<Reason>) {
        [REASON, REASON_SPAN].into_iter().for_each(|name| self.remove(name));
        if let Some(Reason { words, span }) = reason {
            self.push(REASON, words);
            span.into_iter().for_each(|span| self.push(REASON_SPAN, format!("{},{}", span.begin, span.end)));
        }
    }
}

impl Entity {
    /// Its type, if that is a clinical one.
    pub fn clinical_type(&self) -> Option<EntityType> {
        EntityType::parse(&self.kind)
    }

    /// Whether it has this type.
    pub fn is(&self, kind: EntityType) -> bool {
        is_spelt(self.kind.trim(), kind.as_str())
    }

    /// Whether it is an event.
    pub fn is_event(&self) -> bool {
        self.is(EntityType::Event)
    }

    /// Whether it is a time of any type.
    pub fn is_time(&self) -> bool {
        self.clinical_type().is_some_and(|kind| kind != EntityType::Event)
    }

    /// Whether its sentence shows this.
    pub fn is_flagged(&self, flag: Flag) -> bool {
        self.context.as_ref().is_some_and(|context| context.flags.contains(&flag))
    }

    /// A time's TimeML value.
    pub fn value(&self) -> Option<&str> {
        self.properties.stated(VALUE).next()
    }

    /// The concepts of which it is a mention.
    pub fn concepts(&self) -> impl Iterator<Item = &str> {
        self.properties.stated(CONCEPT)
    }
}

impl Relation {
    /// Its label, if that is a temporal or an aspectual one.
    pub fn clinical_label(&self) -> Option<LinkLabel> {
        LinkLabel::parse(&self.label)
    }
}

impl Document {
    /// The day on which it was written: its `date`, or else the value of a DOCTIME.
    pub fn day(&self) -> Option<Date> {
        self.date.as_deref().and_then(iso_day).or_else(|| self.doctime())
    }

    /// The day that a DOCTIME has as its value.
    pub fn doctime(&self) -> Option<Date> {
        let doctimes = self.entities.iter().filter(|entity| entity.is(EntityType::DocTime));
        doctimes.filter_map(Entity::value).find_map(iso_day)
    }

    /// Whom it is about, unless that is [missing](is_missing).
    pub fn patient(&self) -> Option<&str> {
        self.patient.as_deref().filter(|patient| !is_missing(patient))
    }
}

/// The day with which an ISO date or time starts.
pub fn iso_day(value: &str) -> Option<Date> {
    let (day, time) = value.trim().split_at_checked(10)?;
    let is_dashed = day.as_bytes()[4] == b'-' && day.as_bytes()[7] == b'-';
    day.parse().ok().filter(|_| is_dashed && (time.is_empty() || time.starts_with(['T', 't', ' '])))
}

/// Whether a cell is empty, or is how a database or a statistics program writes that it is.
pub fn is_missing(cell: &str) -> bool {
    const MISSING: &[&str] =
        &["", "null", "(null)", "<null>", "\\n", "na", "<na>", "n/a", "#n/a", "nan", "nat", "none", ".", "-", "?"];
    MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(cell.trim()))
}

impl Default for DateOrder {
    /// As in the United States.
    fn default() -> Self {
        Self::MonthFirst
    }
}

impl std::str::FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::parse(name).ok_or("expected dmy, mdy or ymd")
    }
}

/// Has these types written as they are spelt.
macro_rules! serialised {
    ($($name:ident),*) => {$(
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let expected = || format!("expected one of {}", Vec::from_iter(Self::ALL.iter().map(|own| own.as_str())).join(", "));
                Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom(expected()))
            }
        }
    )*};
}

serialised!(DateOrder, Standing, Kind, Placement, Flag);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_and_blanks_follow_one_rule() {
        let mut event = Entity::new("e", "Event", []);
        event.properties =
            [("polarity", " "), ("POLARITY", "neg"), ("DocTimeRel", "before_overlap")].into_iter().collect();
        assert!(event.is_event() && !event.is_time());
        assert_eq!(event.properties.typed(), Some(DocTimeRel::BeforeOverlap));
        assert_eq!(Standing::of(&event.properties), Standing::Negated);
        event.properties.fill(Polarity::Positive);
        event.properties.push("subject", "FAMILY_MEMBER");
        assert_eq!(
            (event.properties.typed(), Standing::of(&event.properties)),
            (Some(Polarity::Negative), Standing::OtherPerson)
        );
    }

    #[test]
    fn a_reason_keeps_its_words_and_offsets() {
        let (mut properties, reason) =
            (Properties::default(), Reason { words: "no".into(), span: Some(Span::new(3, 5)) });
        properties.set_reason(Some(reason.clone()));
        assert_eq!((properties.get("ReasonSpan"), properties.reason()), (Some("3,5"), Some(reason)));
        properties.set_reason(None);
        assert!(properties.is_empty());
    }
}
