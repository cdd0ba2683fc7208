//! The words that the rules know, in lower case.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::length::Unit;
use crate::pattern::Season;

/// What a token stands for by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Sense {
    #[default]
    Word,
    /// Punctuation or a symbol.
    Mark,
    /// What a de-identifier left between `[**` and `**]`.
    Masked,
    Digits(u32),
    Cardinal(u32),
    Ordinal(u32),
    Month(i8),
    /// Monday is 1.
    Weekday(i8),
    /// So many of a unit: a fortnight is two weeks.
    Unit(u8, Unit),
    Season(Season),
    /// A part of the day, by its TimeML code.
    Part(&'static str),
}

/// What a word says about its neighbours. A word may have several roles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// The name of a month or a weekday that is also another word.
    Ambiguous,
    /// Comes before a day and hardly ever before a score.
    BeforeDay,
    /// Comes before a month or a year.
    BeforePeriod,
    /// Comes before a length of time.
    BeforeLength,
    /// Joins the ends of a range.
    Range,
    /// Makes the number before it an amount.
    Quantity,
    /// Names something that is scored or measured.
    Measure,
    /// Makes the number of years before it an age.
    Aged,
    Title,
    /// Comes before the number of a record.
    Identifier,
    Birth,
    Vague,
    Past,
    Future,
    /// Points ahead unless the sentence is in the past: "repeat CT on 3 May".
    Intent,
    /// Ends in "ed" without being in the past.
    Tenseless,
    /// Heads a section about what is to come.
    PlanHeading,
    Admission,
    Discharge,
    /// Any operation.
    Surgery,
    /// A particular operation.
    Operation,
    Start,
    /// Between a landmark and a date, shows that the date is something else's.
    Detaches,
    /// Before a landmark, shows that the sentence only refers to it.
    Refers,
}

const MONTHS: [&str; 12] = [
    "january jan",
    "february feb",
    "march mar",
    "april apr",
    "may",
    "june jun",
    "july jul",
    "august aug",
    "september sep sept",
    "october oct",
    "november nov",
    "december dec",
];
const WEEKDAYS: [&str; 7] = [
    "monday mon",
    "tuesday tue tues",
    "wednesday wed weds",
    "thursday thu thur thurs",
    "friday fri",
    "saturday sat",
    "sunday sun",
];
/// One to twenty, and then the tens.
const CARDINALS: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth \
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth";

const SENSES: &[(Sense, &str)] = &[
    (Sense::Cardinal(0), "zero"),
    (Sense::Unit(1, Unit::Second), "seconds sec secs"),
    (Sense::Unit(1, Unit::Minute), "minute minutes min mins"),
    (Sense::Unit(1, Unit::Hour), "hour hours hr hrs h"),
    (Sense::Unit(1, Unit::Day), "day days d nights"),
    (Sense::Unit(1, Unit::Week), "week weeks wk wks w"),
    (Sense::Unit(2, Unit::Week), "fortnight fortnights"),
    (Sense::Unit(1, Unit::Month), "month months mo mos mth mths"),
    (Sense::Unit(1, Unit::Year), "year years yr yrs y"),
    (Sense::Unit(10, Unit::Year), "decade decades"),
    (Sense::Season(Season::Spring), "spring"),
    (Sense::Season(Season::Summer), "summer"),
    (Sense::Season(Season::Autumn), "autumn fall"),
    (Sense::Season(Season::Winter), "winter"),
    (Sense::Part("MO"), "morning"),
    (Sense::Part("AF"), "afternoon"),
    (Sense::Part("EV"), "evening"),
    (Sense::Part("NI"), "night"),
];

const ROLES: &[(Role, &str)] = &[
    (Role::Ambiguous, "may march mar jan dec oct sep aug apr sat sun wed mon fall"),
    (
        Role::BeforeDay,
        "on since until till til through thru dated date dos dob admitted discharged scheduled rescheduled booked \
         due lmp edd edc seen performed done drawn starting effective",
    ),
    (
        Role::BeforePeriod,
        "in since until till til during throughout through from between by before after around circa early mid late \
         year dated",
    ),
    (
        Role::BeforeLength,
        "for x in within over after about around approximately nearly almost than last past next lasted lasting \
         lasts takes took least",
    ),
    (Role::Range, "- to until till through thru"),
    (
        Role::Quantity,
        "% ° mg mcg ug µg μg g gm gram grams kg lb lbs pounds oz ml cc l dl liter liters litre litres mmol meq mol \
         umol µmol ng pg iu u unit units mm cm m km ft feet inch inches mmhg cmh bpm kcal cal calories gy cgy hz ms \
         msec tab tabs tablet tablets cap caps capsule capsules pill pills puff puffs drops dose doses tsp tbsp cup \
         cups pack packs ppd ns saline cells copies patients cases times nodes lymph bottles cores po milligrams",
    ),
    (
        Role::Measure,
        "pain strength power motor murmur sem systolic diastolic holosystolic grade graded score scored scores \
         scale rated rates rating severity intensity bp pressure gcs mmse moca apgar apgars nihss vas reflexes dtrs \
         pulses pulse acuity va vision titre titer titres titers ana rpr vdrl dilution diluted ratio bilaterally \
         bilateral extremities positive negative bipap cpap peep psv ps gleason dilated effaced station cervix sve \
         wbc platelets plt count ck cpk ldh bnp ferritin lipase amylase ast alt afp cea hcg dimer level weight \
         output intake volume ebl total room ext hr rr criteria oriented",
    ),
    (
        Role::Aged,
        "old older olds young younger man woman male female boy girl gentleman lady gestation gestational ga ega \
         pregnant",
    ),
    (Role::Title, "dr mr mrs ms miss prof nurse sister daughter wife"),
    (Role::Identifier, "# mrn id no number accession account acct record ref nhs phone tel fax lot"),
    (Role::Birth, "dob born birth birthdate"),
    (Role::Vague, "few several many some multiple numerous"),
    (
        Role::Past,
        "was were had did been underwent began came went saw took fell got gave made felt found became grew ran \
         left brought told woke lost quit seen done taken given drawn shown ago since history hx",
    ),
    (
        Role::Future,
        "will ll shall should scheduled rescheduled planned planning plans booked due upcoming expected anticipated \
         rtc please awaiting edd edc",
    ),
    (
        Role::Intent,
        "plan follow followup fu return recheck repeat review reassess recall revisit appointment appt continue \
         resume restart start begin commence stop finish complete end hold see call come remove schedule arrange \
         book until till through thru next",
    ),
    (Role::Tenseless, "need needed proceed bleed feed speed indeed exceed hundred advised instructed recommended"),
    (
        Role::PlanHeading,
        "plan plans recommendation recommendations instructions follow followup appointments disposition",
    ),
    (Role::Admission, "admitted admission admit readmitted hospitalized hospitalised hospitalization hospitalisation"),
    (Role::Discharge, "discharged discharge"),
    (Role::Surgery, "surgery operation operated procedure"),
    (
        Role::Operation,
        "resection repair replacement amputation transplant transplantation bypass cabg orif excision fixation \
         fusion caesarean cesarean laparoscopy",
    ),
    (Role::Start, "started began begun commenced initiated"),
    (
        Role::Detaches,
        "; clinic consult consultation visit follow followup appointment note report dictated signed seen but until \
         since after before prior then developed discharged discharge pod birth dob site wound incision scar team \
         drain pathology specimen is",
    ),
    (Role::Refers, "after before since following post prior pre until"),
];

/// The endings of the names of operations.
const OPERATION_ENDINGS: &[&str] = &["ectomy", "otomy", "plasty", "pexy", "rrhaphy"];

/// All that is known of a word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub sense: Sense,
    roles: u32,
}

impl Entry {
    pub const fn bare(sense: Sense) -> Self {
        Self { sense, roles: 0 }
    }

    pub fn has(self, role: Role) -> bool {
        self.roles >> role as u32 & 1 == 1
    }

    fn add(&mut self, role: Role) {
        self.roles |= 1 << role as u32;
    }
}

static LEXICON: LazyLock<HashMap<&str, Entry>> = LazyLock::new(|| {
    let values = || (1..=20).chain((30..).step_by(10));
    let senses = (SENSES.iter().copied())
        .chain((1..).map(Sense::Month).zip(MONTHS))
        .chain((1..).map(Sense::Weekday).zip(WEEKDAYS))
        .chain(values().map(Sense::Cardinal).zip(CARDINALS.split(' ')))
        .chain(values().map(Sense::Ordinal).zip(ORDINALS.split(' ')));
    let mut lexicon = HashMap::new();
    for (sense, words) in senses {
        lexicon.extend(words.split(' ').map(|word| (word, Entry::bare(sense))));
    }
    for &(role, words) in ROLES {
        words.split(' ').for_each(|word| lexicon.entry(word).or_default().add(role));
    }
    lexicon
});

/// What the tables, or else its ending, say of a word in lower case.
pub(crate) fn look_up(word: &str) -> Entry {
    let mut entry = LEXICON.get(word).copied().unwrap_or_default();
    if word.len() > 3 && word.ends_with("ed") && !entry.has(Role::Future) && !entry.has(Role::Tenseless) {
        entry.add(Role::Past);
    } else if OPERATION_ENDINGS.iter().any(|ending| word.ends_with(ending)) {
        entry.add(Role::Operation);
    }
    entry
}
