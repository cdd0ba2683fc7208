//! The roles that a phrase can have, with their names in a file of rules.

use bitflags::bitflags;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Roles {
    pub cues: Vec<Cue>,
    pub class: Class,
    pub heading: Option<Section>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cue {
    pub effects: Effects,
    pub reach: Reach,
}

bitflags! {
    /// What a cue says of the words that it reaches.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Effects: u16 {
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
    pub const NAMES: &[(&str, Self)] = &[
        ("negated", Self::NEGATED),
        ("negative", Self::NEGATIVE),
        ("affirmed", Self::AFFIRMED),
        ("hedged", Self::HEDGED),
        ("hypothetical", Self::HYPOTHETICAL),
        ("generic", Self::GENERIC),
        ("future", Self::FUTURE),
        ("past", Self::PAST),
        ("ongoing", Self::ONGOING),
        ("history", Self::HISTORY),
        ("other", Self::OTHER),
    ];
}

/// Which words a cue speaks of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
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
    pub(crate) struct Class: u32 {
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
    /// What opens a phrase that hangs on another.
    pub const LINK: Self =
        Self::ASIDE.union(Self::SEQUEL).union(Self::PREPOSITION).union(Self::PURPOSE).union(Self::LIMIT);
    /// What adds nothing to a phrase.
    pub const SLIGHT: Self = Self::DETERMINER.union(Self::FILLER).union(Self::MARK);
    pub const NAMES: &[(&str, Self)] = &[
        ("ignore", Self::IGNORE),
        ("end", Self::END),
        ("who", Self::WHO),
        ("and", Self::AND),
        ("or", Self::OR),
        ("aside", Self::ASIDE),
        ("sequel", Self::SEQUEL),
        ("limit", Self::LIMIT),
        ("preposition", Self::PREPOSITION),
        ("purpose", Self::PURPOSE),
        ("determiner", Self::DETERMINER),
        ("filler", Self::FILLER),
        ("affirmer", Self::AFFIRMER),
        ("auxiliary", Self::AUXILIARY),
        ("plural", Self::PLURAL),
        ("past verb", Self::PAST),
        ("present verb", Self::PRESENT),
        ("participle", Self::PARTICIPLE),
        ("seen", Self::SEEN),
        ("person", Self::PERSON),
        ("pronoun", Self::PRONOUN),
        ("alert", Self::ALERT),
        ("relative", Self::RELATIVE),
        ("witness", Self::WITNESS),
        ("finding", Self::FINDING),
        ("lasting", Self::LASTING),
        ("test", Self::TEST),
        ("procedure", Self::PROCEDURE),
    ];
}

/// The kind of a heading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Section {
    Complaint,
    PresentIllness,
    PastHistory,
    FamilyHistory,
    SocialHistory,
    Medications,
    Allergies,
    ReviewOfSystems,
    Examination,
    Results,
    Procedure,
    HospitalCourse,
    Assessment,
    AssessmentAndPlan,
    Plan,
    Instructions,
    WarningSigns,
    FollowUp,
    /// One that only ends the section before it.
    Other,
}

impl Section {
    pub const NAMES: &[(&str, Self)] = &[
        ("complaint", Self::Complaint),
        ("present_illness", Self::PresentIllness),
        ("past_history", Self::PastHistory),
        ("family_history", Self::FamilyHistory),
        ("social_history", Self::SocialHistory),
        ("medications", Self::Medications),
        ("allergies", Self::Allergies),
        ("review_of_systems", Self::ReviewOfSystems),
        ("examination", Self::Examination),
        ("results", Self::Results),
        ("procedure", Self::Procedure),
        ("hospital_course", Self::HospitalCourse),
        ("assessment", Self::Assessment),
        ("assessment_and_plan", Self::AssessmentAndPlan),
        ("plan", Self::Plan),
        ("instructions", Self::Instructions),
        ("warning_signs", Self::WarningSigns),
        ("follow_up", Self::FollowUp),
        ("other", Self::Other),
    ];

    /// The value of the property `Section`.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMES.iter().find(|(_, section)| *section == self && self != Self::Other).map(|(name, _)| *name)
    }

    /// Whether a phrase with no verb names something still to be done.
    pub fn is_plan(self) -> bool {
        matches!(self, Self::Plan | Self::Instructions | Self::FollowUp)
    }

    pub fn has_orders(self) -> bool {
        self.is_plan() || self == Self::AssessmentAndPlan
    }
}
