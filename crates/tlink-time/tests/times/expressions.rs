//! What is found in a sentence, and its value. Unless a test says otherwise, the note is from Friday 10 May 2024.

use jiff::civil::{Date, date};
use tlink_document::TextIndex;
use tlink_time::{Class, DateOrder, Modifier, find};

const NOTE: Option<Date> = Some(date(2024, 5, 10));

/// Each case is a text with its expressions marked as `{words=value}`.
fn check_with(date: Option<Date>, order: DateOrder, cases: &[&str]) {
    let wrong: Vec<String> = (cases.iter())
        .filter_map(|case| {
            let text: String =
                case.split('}').map(|piece| piece.rsplit_once('=').map_or(piece, |(words, _)| words)).collect();
            let text = text.replace('{', "");
            let index = TextIndex::new(&text);
            let mut marked = text.clone();
            for timex in find(&text, date, order).into_iter().rev() {
                let bytes = index.to_bytes(timex.span).unwrap();
                marked.insert_str(bytes.end, &format!("={}}}", timex.value.unwrap_or_default()));
                marked.insert(bytes.begin, '{');
            }
            (marked != *case).then(|| format!("expected {case:?}\n   found {marked:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn check(cases: &[&str]) {
    check_with(NOTE, DateOrder::MonthFirst, cases);
}

#[test]
fn dates_in_their_usual_spellings() {
    check(&[
        "Seen {3/5/24=2024-03-05}, {13/5/2021=2021-05-13} and {03-May-2024=2024-05-03}.",
        "{May 3rd=2024-05-03}; {Sept. 10, 2023=2023-09-10}; {the 3rd of June 2020=2020-06-03}; {3MAY24=2024-05-03}",
        "Drawn {2024-05-03T10:00=2024-05-03T10:00} and {5/3/24 14:30=2024-05-03T14:30}",
        "Vertigo in {11/92=1992-11}, seen in 3/45 patients, BP 12/80.",
        "MI {5/2019=2019-05}, stent in {2019=2019}, rash {spring 2021=2021-SP}, CABG {2010=2010}.",
        "Smoked in {the 1980s=198}, until {late 1992=1992}.",
        "DOB: {3/5/31=1931-03-05}",
        "From {3=2024-05-03} to {5 May=2024-05-05}",
        "Away {May 3=2019-05-03}-{5, 2019=2019-05-05}.",
        "From {28 December=2018-12-28} to {3 January 2019=2019-01-03}",
        "Treated {4/2=2024-04-02}-{4/9=2024-04-09}",
        "At {Easter=2024-03-31}, unlike {Thanksgiving 2019=2019-11-28}",
    ]);
    check_with(
        NOTE,
        DateOrder::DayFirst,
        &["Seen {3/5/24=2024-05-03}, on {8/2=2024-02-08} and {2024-03-05=2024-03-05}"],
    );
}

#[test]
fn impossible_dates_have_no_value() {
    check(&["On {2/30/2019=}, {Feb 30=}, {29 February 2023=} and {2024-13-45=}", "On {2/29/2020=2020-02-29}"]);
}

#[test]
fn layout_and_case_make_no_difference() {
    check(&[
        "PAIN BEGAN {THREE WEEKS AGO=2024-04-19}. SEEN ON {MAY 3=2024-05-03} AND IN {MARCH=2024-03}.",
        "It began {three\r\nweeks ago=2024-04-19}, and again on {May\n3, 2021=2021-05-03}.",
        "Seen in {April=2024-04}\n1. Gout\n2. Asthma",
        "Stage 2\n\nDays are long",
        "\u{feff}Café 😀 for {2–3\u{a0}days=P2.5D}",
    ]);
}

#[test]
fn de_identified_dates() {
    check(&["Dr [**Name (NI) 123**] at [**Hospital1 18**], [**Month (only) 2019**], [**Telephone/Fax (1) 2020**]"]);
    check_with(
        None,
        DateOrder::DayFirst,
        &["Admitted {[**2151-7-6**]=2151-07-06}, seen on {[**7-8**]=2151-07-08}. MI in {[**2140**]=2140}."],
    );
}

#[test]
fn relative_dates_keep_their_precision() {
    check(&[
        "{Today=2024-05-10}, {yesterday=2024-05-09}, {2 wks ago=2024-04-26}, {two years ago=2022}",
        "{last month=2024-04}; {last week=2024-W18}; {last Tuesday=2024-05-07}; {last Friday=2024-05-03}",
        "{last May=2023-05}; {next Monday=2024-05-13}; {a few days ago=PAST_REF}; {3/52 ago=2024-04-19}",
        "Recheck {in 6 months=2024-11}. It resolved in {3 days=P3D}.",
        "{This morning=2024-05-10TMO}; {last night=2024-05-09TNI}; {4pm yesterday=2024-05-09T16:00}",
        "{Overnight=2024-05-09TNI} she fell. Labs at {0715=2024-05-10T07:15}.",
    ]);
}

#[test]
fn partial_dates_are_past_unless_the_sentence_looks_ahead() {
    check(&[
        "She fell on {June 5=2023-06-05}.",
        "She will return on {June 5=2024-06-05}.",
        "Follow up on {Dec 5=2024-12-05}.",
        "Surgery is scheduled for {6/12=2024-06-12}.",
        "Pain since {Tuesday=2024-05-07}. We will call on {Tuesday=2024-05-14}.",
        "Repeat CT on {June 5=2023-06-05} showed nothing.",
        "Will review the CT from {May 3=2024-05-03}.",
        "He was admitted on {28 December 2019=2019-12-28}. He left on {4 January=2020-01-04}.",
        "Diagnosed in {2009=2009}. A1c was high on {4/28=2024-04-28}.",
    ]);
}

#[test]
fn no_date_is_invented() {
    check_with(
        None,
        DateOrder::MonthFirst,
        &[
            "On {May 3=XXXX-05-03}, {Tuesday=XXXX-WXX-2}, {today=NOTE+P0D}, {three weeks ago=NOTE-P3W}",
            "At {10:15=XXXX-XX-XXT10:15}; {last night=(NOTE-P1D)TNI}",
        ],
    );
    check(&[
        "He fell. {Two days later=EARLIER+P2D} he came in.",
        "He fell in {2019=2019}. {Two days later=EARLIER+P2D} he came in.",
        "Date: {5/1/24=2024-05-01}\nHe fell. {The next day=EARLIER+P1D} he came in.",
        "{Today=2024-05-10} is {POD 2=SURGERY+P2D} s/p colectomy.",
        "Appendectomy on {3/4/2001=2001-03-04}. She is {now=PRESENT_REF} {POD 2=SURGERY+P2D}.",
        "Appendectomy on {4/4/24=2024-04-04}. She had a colectomy. On {POD 2=SURGERY+P2D} she ate.",
        "On {day 5=START+P4D} the rash faded.",
    ]);
}

#[test]
fn offsets_count_from_their_anchors() {
    check(&[
        "She fell on {3 May=2024-05-03}. {Two days later=2024-05-05} she came in, and left {the next day=2024-05-06}.",
        "Colectomy on {5/3=2024-05-03}. CT on {5/4=2024-05-04}. Fever on {POD#2=2024-05-05}.",
        "{POD 2=2024-05-05} s/p colectomy on {5/3=2024-05-03}",
        "Admitted: {5/1/24=2024-05-01}\n\nCough began {3 days before=2024-04-28} admission. Well by {hospital day 3=2024-05-03}.",
        "On {2 March 2020=2020-03-02} he was admitted. On {day 5=2020-03-06} he improved.",
        "Chemotherapy started on {1 May=2024-05-01}. On {day 5=2024-05-05} he vomited.",
        "She fell on {3 May 2019=2019-05-03} and was seen {the following Tuesday=2019-05-07}.",
        "Diagnosed in {March 2021=2021-03}. {Two months later=2021-05} it had grown.",
    ]);
}

#[test]
fn durations_and_frequencies() {
    check(&[
        "A {3-week=P3W} history, x {3 days=P3D}, x{3d=P3D}, for {2-3 days=P2.5D}, for {half an hour=PT30M}",
        "Cough for {3/52=P3W}, pain for {6/12=P6M}, {2/7=P2D} history of fever, for {several years=PXY}",
        "Over {the past six weeks=P6W}, for {1 hour and 30 minutes=PT1H30M}, for {a fortnight=P2W}",
        "{q6h=PT6H}, {q4-6h=PT5H}, {t.i.d.=PT8H}, {qhs=P1D}, {BID=PT12H}, {twice a day=PT12H}, {every other day=P2D}",
        "{three times a week=P1W}, {6-hourly=PT6H}, 5 mg {od=P1D}, {every morning=XXXX-XX-XXTMO}",
    ]);
}

#[test]
fn other_numbers_and_words_are_not_times() {
    check(&[
        "A 45-year-old man, aged 45 years, 45 y/o, 45 yo, 3 years of age, 32 weeks gestation",
        "BP 120/80, 90/52, Norco 5/325, 7/10 pain, pain 8/10 to 3/10, titre 1:160, ANA 1:40, strength 5/5",
        "A 2/6 systolic murmur, 3/14 lymph nodes, vision 6/12, GCS 3/15, on 1/2 tab, Apgars 8/9/10",
        "Given 2000 mg in 2000 mL, CK 1985, WBC 12.5 H, 20 pack years, 2 packs a day, 30 mL/min, B12 level",
        "It may be that they march. Grade 3 may be worse. She sat in the sun. O2 sat 95%. After the fall.",
        "Born at 40+1 weeks. T 98.2-99.6 HR 98. MRN 20240503.",
        "THIS MAY BE VIRAL. SAT 92. A second opinion. 3D imaging. Once it heals. Dr. April. The 5th rib.",
    ]);
}

#[test]
fn classes_and_modifiers() {
    let text = "Postoperatively she vomited twice, at noon, for about 2 hours, daily, until mid-April.";
    let found: Vec<_> =
        find(text, NOTE, DateOrder::default()).iter().map(|timex| (timex.class, timex.modifier)).collect();
    let expected = [
        (Class::PrePostExp, None),
        (Class::Quantifier, None),
        (Class::Time, None),
        (Class::Duration, Some(Modifier::Approx)),
        (Class::Set, None),
        (Class::Date, Some(Modifier::Mid)),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_frequency_says_how_often_in_each_period() {
    for (text, expected) in [
        ("weekly", "P1W 1X EVERY"),
        ("three times a week", "P1W 3X EVERY"),
        ("twice a month", "P1M 2X EVERY"),
        ("three days every month", "P1M 3D EVERY"),
        ("twice each week", "P1W 2X EACH"),
        ("2-3 times a week", "P1W 2.5X EVERY"),
        ("twice every 2 weeks", "P2W 2X EVERY"),
        ("five times a day", "P1D 5X EVERY"),
        ("twice daily", "PT12H 1X EVERY"),
        ("t.i.d.", "PT8H 1X EVERY"),
        ("every other day", "P2D 1X EVERY"),
        ("q6h", "PT6H 1X EVERY"),
        ("each morning", "XXXX-XX-XXTMO 1X EACH"),
    ] {
        let [timex]: [_; 1] = find(&format!("Give it {text}"), NOTE, DateOrder::default()).try_into().unwrap();
        let found = format!("{} {} {}", timex.value.unwrap(), timex.freq.unwrap(), timex.quant.unwrap());
        assert_eq!(found, expected, "{text}");
    }
}
