//! What the wording alone says, with no links.

use tlink_time::dates::{Basis, date_events};

use crate::markup::note;

/// Checks a short form of each event's dates: `=` occurred, `<` starts, `>` ends, `~` going on, `?` has no date.
/// The rules find the times of a case that marks none.
fn check(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (markup, expected) in cases {
        let markup = markup.replace("{3 May}", "{3 May|2024-05-03}").replace("{9 May}", "{9 May|2024-05-09}");
        let mut document = note(&markup);
        if !markup.contains('{') {
            tlink_time::mark(&mut document, Default::default());
        }
        let short = date_events(&document).into_iter().map(|dated| {
            let (start, end) = (&dated.start, &dated.end);
            let short = match (start.basis <= Basis::Duration, end.basis <= Basis::Duration, dated.when()) {
                (true, true, _) => format!("<{}>{}", start.range, end.range),
                (true, false, _) => format!("<{}", start.range),
                (false, true, _) => format!(">{}", end.range),
                (_, _, Some(when)) => format!("{}{when}", if start.basis == Basis::Occurred { '=' } else { '~' }),
                _ => "?".into(),
            };
            short.replace("2024-", "") + if dated.conflicts.is_empty() { "" } else { "!" }
        });
        let found = short.collect::<Vec<_>>().join(" ");
        if found != *expected {
            wrong.push(format!("{markup}\n    {found}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn verbs_start_and_stop_things() {
    check(&[
        ("She started [warfarin] on {3 May}.", "<05-03"),
        ("[Warfarin] 5 mg daily was started on {3 May}.", "<05-03"),
        ("On {3 May} she was started on oral [warfarin].", "<05-03"),
        ("STARTED ON {3 May} ON [WARFARIN].", "<05-03"),
        ("[Warfarin] was stopped on {9 May}.", ">05-09"),
        ("[Warfarin] was started on {3 May} and stopped on {9 May}.", "<05-03>05-09"),
        ("She began [warfarin] on {3 May} and stopped it on {9 May}.", "<05-03>05-09"),
        ("She began [warfarin] on {3 May} but stopped it on {9 May}.", "<05-03>05-09"),
        ("She began [warfarin] on {3 May}. It was stopped on {9 May}.", "<05-03>05-09"),
        ("She took [warfarin], which was stopped on {9 May}.", ">05-09"),
        ("[Warfarin] (started {3 May}) is well tolerated.", "<05-03"),
        ("Started [warfarin], [aspirin] and [digoxin] on {3 May}.", "<05-03 <05-03 <05-03"),
        ("[Warfarin] and [aspirin] were stopped on {9 May}.", ">05-09 >05-09"),
        ("Stopped [aspirin] on {3 May} and started [warfarin] on {9 May}.", ">05-03 <05-09"),
        ("On {3 May} we stopped [aspirin] and started [warfarin].", ">05-03 <05-03"),
        ("We stopped [aspirin] and started [warfarin] on {3 May}.", ">05-03 <05-03"),
        ("Switched from [warfarin] to [apixaban] on {9 May}.", ">05-09 <05-09"),
        ("Started [warfarin] for a [DVT] on {3 May}.", "<05-03 ~05-03"),
        ("He was diagnosed with [diabetes] in {2019|2019}.", "<2019"),
        ("[Hypertension], diagnosed in {2009|2009}.", "<2009"),
        ("[Insulin] was added during the [admission] in {May|2024-05}.", "<05 =05"),
        ("The [cough] began on {3 May}.", "<05-03"),
        ("Onset of [chest pain] was {3 May}.", "<05-03"),
        ("[Chest pain] first occurred on {3 May}.", "=05-03"),
        ("[Warfarin] start date: {3 May}.", "<05-03"),
        ("[Warfarin] was not stopped on {9 May}.", "~05-09"),
        ("[Warfarin] was restarted on {9 May}.", "~05-09"),
    ]);
}

#[test]
fn a_date_holds_the_events_of_its_clause() {
    check(&[
        ("On {3 May} she underwent [colectomy].", "=05-03"),
        ("On {3 May}, she underwent [colectomy] and [ileostomy].", "=05-03 =05-03"),
        ("{3/5/24|2024-05-03}: [colonoscopy]", "=05-03"),
        ("{3/5/24|2024-05-03} - [colonoscopy]\n{9/5/24|2024-05-09} - [CT]", "=05-03 =05-09"),
        ("[Colonoscopy]: {3 May}", "=05-03"),
        ("[Admitted]: {3 May}   [Discharged]: {9 May}", "=05-03 =05-09"),
        ("PMH: [asthma], [stroke] ({2015|2015}), [gout].", "? =2015 ?"),
        ("PMH: [asthma], [gout] and [stroke] in {2015|2015}.", "? ? =2015"),
        ("History of [asthma] and a [stroke] in {2015|2015}.", "? =2015"),
        ("[Appendectomy] {2010|2010}, [hypertension].", "=2010 ?"),
        ("[CT] on {3 May} and [MRI] on {9 May}.", "=05-03 =05-09"),
        ("[CT] on {3 May} showed a [mass], [nodes] and [ascites].", "=05-03 ~05-03 ~05-03 ~05-03"),
        ("She had a [CT] on {3 May}; later [surgery] was discussed.", "=05-03 ?"),
        ("She had a [fall] before her [CT] on {3 May}.", "? =05-03"),
        ("A man with a history of [stroke] was admitted on {3 May} with [sepsis].", "? ~05-03"),
        ("She takes [warfarin], and had a colonoscopy on {3 May}.", "~06-10"),
        ("She had a [CT]. The dog died on {3 May}.", "?"),
        ("[Pneumonia] in {the spring|2024-SP} and [gout] {last week|2024-W23}.", "=03/05 =06-03/06-09"),
    ]);
}

#[test]
fn going_on_is_not_starting() {
    check(&[
        ("She continues [warfarin].", "~06-10"),
        ("Continue [warfarin] 5 mg.", "~06-10"),
        ("She remains on [warfarin].", "~06-10"),
        ("The [cough] persists.", "~06-10"),
        ("He has [diabetes] and [gout].", "~06-10 ~06-10"),
        ("She was on [warfarin] in {March|2024-03}.", "~03"),
        ("On {3 May} she was still taking [warfarin].", "~05-03"),
        ("He has a history of [stroke].", "?"),
        ("He has had a [stroke].", "?"),
        ("She previously took [warfarin].", "?"),
        ("Seen on {3 May} to discuss [surgery].", "?"),
        ("[Warfarin] was discussed.", "?"),
    ]);
}

#[test]
fn prepositions_give_starts_and_ends() {
    check(&[
        ("[Cough] since {March|2024-03}.", "<03"),
        ("Since {March|2024-03} she has had a [cough].", "<03"),
        ("She has had [nausea], [vomiting] and [pain] since {3 May}.", "<05-03 <05-03 <05-03"),
        ("On [warfarin] for [AF] since {2019|2019}.", "<2019 ~2019"),
        ("She took [prednisone] from {3 May} to {9 May}.", "<05-03>05-09"),
        ("[Radiotherapy] between {3 May} and {9 May}.", "<05-03>05-09"),
        ("[Prednisone] {3 May} - {9 May}.", "<05-03>05-09"),
        ("She took [prednisone] until {9 May}.", ">05-09"),
        ("The [culture] from {3 May} is sterile.", "=05-03"),
        ("[Diarrhoea] since her [colectomy] on {3 May}.", "<05-03 =05-03"),
        ("She had [surgery] before {3 May}.", "?"),
        ("She had [surgery] prior to {3 May}.", "?"),
    ]);
}

#[test]
fn lengths_count_from_the_right_end() {
    check(&[
        ("A {3-week|P3W} history of [cough] and [fever].", "<05-17/05-23 <05-17/05-23"),
        ("[Cough] x{3 days|P3D}.", "<06-07"),
        ("[Cough] {x3 days|P3D}.", "<06-07"),
        ("She has had [diabetes] for {two years|P2Y}.", "<2022"),
        ("[Cough] for {the past three months|P3M}.", "<03"),
        ("She presents with {3 days|P3D} of [fever].", "<06-07"),
        ("She presented on {9 May} with a {3-day|P3D} history of [fever].", "<05-06"),
        ("Admitted on {9 May} after {four days|P4D} of [fever].", "<05-05"),
        ("Started [amoxicillin] on {3 May} for {7 days|P7D}.", "<05-03>05-10"),
        ("Two [falls] in {the past month|P1M}.", "?"),
        ("No [driving] for {six months|P6M}.", "?"),
        ("He [smoked] for {20 years|P20Y}.", "?"),
        ("[Amoxicillin] 500 mg for {7 days|P7D}.", "?"),
        ("She will take [amoxicillin] for {7 days|P7D}.", "?"),
        ("[Fever] {two days|P2D} before admission.", "?"),
        ("[Infusions] {every 2 weeks|Value=P2W|Class=SET}.", "?"),
    ]);
}

#[test]
fn contradictory_wording_is_a_conflict() {
    check(&[("[Warfarin] was started on {9 May} and stopped on {3 May}.", "<05-09!")]);
}

#[test]
fn times_that_the_rules_find_are_read_alike() {
    check(&[
        ("She started [warfarin] on 3 May. [Aspirin] was stopped on 5/9/24.", "<05-03 >05-09"),
        ("3/5/24: [colonoscopy]\r\n[Stroke] (2015).", "=03-05 =2015"),
        ("A 3-week history of [cough]. [Fever] x3 days.", "<05-17/05-23 <06-07"),
        ("[Pain] for the past two months, and [nausea] since March.", "<04 <03"),
        ("She took [prednisone] from March 3 to April 9, 2024.", "<03-03>04-09"),
        ("She took [prednisone] from 3 to 9 May.", "<05-03>05-09"),
        ("On [metformin] 2015-2019.", "<2015>2019"),
        ("The [rash] began two days ago.", "<06-08"),
        ("[Warfarin] 5 mg daily was started last month.", "<05"),
        ("She is currently taking [warfarin].", "~06-10"),
        ("She now has [diabetes].", "~06-10"),
        ("She has had [asthma] for 10 years.", "<2014"),
        ("A 54-year-old with [gout].", "?"),
    ]);
}
