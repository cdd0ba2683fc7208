//! Links, DocTimeRel, conflicts and evidence. Each entity has a clause of its own, so the wording says nothing.

use tlink_document::Properties;
use tlink_time::dates::{Edge, Range, Standing, StepKind};

use crate::markup::{event, linked, note, summary};

const APART: &str = "[A]; [B]; {May|2024-05}; {3 May|2024-05-03}; {9 May|2024-05-09}; {A week|P7D}";

fn of_a(links: &[(&str, &str, &str)]) -> String {
    let links: Vec<_> = links.iter().map(|&(source, label, target)| (source, label, target, 1.0)).collect();
    summary(&event(&linked(APART, &links), "A"))
}

#[test]
fn links_mean_what_thyme_means() {
    assert_eq!(of_a(&[]), "?");
    assert_eq!(of_a(&[("May", "CONTAINS", "A")]), "2024-05 occurred > 2024-05 occurred");
    assert_eq!(of_a(&[("A", "BEGINS-ON", "3 May")]), "2024-05-03 stated > 2024-05-03/.. ongoing");
    assert_eq!(of_a(&[("A", "ends-on", "9 May")]), "../2024-05-09 ongoing > 2024-05-09 stated");
    assert_eq!(of_a(&[("May", "OVERLAP", "A")]), "../2024-05 ongoing > 2024-05/.. ongoing");
    assert_eq!(of_a(&[("A", "BEFORE", "3 May")]), "../2024-05-03 order > ../2024-05-03 order");
    assert_eq!(
        of_a(&[("A", "CONTAINS", "B"), ("3 May", "CONTAINS", "B")]),
        "../2024-05-03 ongoing > 2024-05-03/.. ongoing"
    );
    assert_eq!(
        of_a(&[("May", "CONTAINS", "A"), ("3 May", "CONTAINS", "A")]),
        "2024-05-03 occurred > 2024-05-03 occurred"
    );
    assert_eq!(
        of_a(&[("A", "ENDS-ON", "9 May"), ("A week", "CONTAINS", "A")]),
        "2024-05-02 duration > 2024-05-09 stated"
    );
    assert_eq!(
        of_a(&[("B", "BEGINS-ON", "3 May"), ("B", "ENDS-ON", "9 May"), ("B", "CONTAINS", "A")]),
        "2024-05-03/2024-05-09 occurred > 2024-05-03/2024-05-09 occurred"
    );
}

#[test]
fn aspectual_links_date_one_end_or_neither() {
    let by = |label| of_a(&[("B", label, "A"), ("3 May", "CONTAINS", "B")]);
    assert_eq!(by("INITIATES"), "2024-05-03 stated > 2024-05-03/.. ongoing");
    assert_eq!(by("TERMINATES"), "../2024-05-03 ongoing > 2024-05-03 stated");
    assert_eq!(by("CONTINUES"), "../2024-05-03 ongoing > 2024-05-03/.. ongoing");
    let links = [("B", "TERMINATES", "A", 1.0), ("May", "CONTAINS", "B", 1.0)];
    assert_eq!(summary(&event(&linked("[A]; [B|Polarity=NEG]; {May|2024-05}.", &links), "A")), "?");
}

#[test]
fn doc_time_rel_counts_from_the_note() {
    let with = |timing: &str| event(&note(&format!("[A|doctimerel={timing}].")), "A");
    assert_eq!(summary(&with("before")), "../2024-06-10 note-date > ../2024-06-10 note-date");
    assert_eq!(with("before").when(), None);
    assert_eq!(summary(&with("AFTER")), "2024-06-10/.. note-date > 2024-06-10/.. note-date");
    assert_eq!(summary(&with("BEFORE/OVERLAP")), "../2024-06-10 ongoing > 2024-06-10/.. ongoing");

    let state = linked("[A|DocTimeRel=BEFORE/OVERLAP]; {May|2024-05}.", &[("May", "CONTAINS", "A", 1.0)]);
    assert_eq!(summary(&event(&state, "A")), "../2024-05 ongoing > 2024-06-10/.. ongoing");
    let month = linked("[A|DocTimeRel=BEFORE]; {June|2024-06}.", &[("June", "CONTAINS", "A", 1.0)]);
    assert_eq!(event(&month, "A").start.range.to_string(), "2024-06");
}

#[test]
fn evidence_leads_to_a_date_and_scores_multiply() {
    let dated = event(&linked(APART, &[("B", "CONTAINS", "A", 0.75), ("May", "CONTAINS", "B", 0.8)]), "A");
    let steps =
        dated.start.evidence.iter().map(|step| (&*step.from, step.kind, step.to.as_deref(), step.link.as_deref()));
    let expected = [("A", StepKind::Within, Some("B"), Some("r0")), ("B", StepKind::Within, Some("May"), Some("r1"))];
    assert_eq!(steps.collect::<Vec<_>>(), expected);
    assert_eq!(dated.start.score, (0.8 * 0.75) * (0.8 * 0.8));
}

#[test]
fn a_bad_link_is_a_conflict_and_goes_no_further() {
    let links = [("9 May", "CONTAINS", "A", 0.7), ("3 May", "CONTAINS", "A", 0.9), ("A", "CONTAINS", "B", 0.9)];
    let document = linked(APART, &links);
    let (a, b) = (event(&document, "A"), event(&document, "B"));
    assert_eq!((a.start.range.to_string(), a.conflicts.len()), ("2024-05-03".into(), 1));
    let conflict = &a.conflicts[0];
    assert_eq!((conflict.edge, conflict.claim.range.to_string()), (Edge::Start, "2024-05-09".into()));
    assert_eq!(conflict.claim.evidence[0].link.as_deref(), Some("r0"));
    assert_eq!((b.start.range, b.conflicts.len()), (a.start.range, 0));
}

#[test]
fn wording_corrects_a_models_link() {
    for (label, score) in [("CONTAINS", 0.99), ("CONTAINS", 0.4), ("OVERLAP", 0.7)] {
        let document = linked("[Cough|DocTimeRel=OVERLAP] since {May|2024-05}.", &[("May", label, "Cough", score)]);
        let dated = event(&document, "Cough");
        assert_eq!(summary(&dated), "2024-05 stated > 2024-06-10/.. ongoing");
        assert_eq!(dated.conflicts, []);
    }
}

#[test]
fn standing_follows_properties_and_dates() {
    let of = |pairs: &[(&str, &str)]| Standing::of(&pairs.iter().copied().collect::<Properties>());
    assert_eq!(of(&[]), Standing::Happened);
    assert_eq!(of(&[("Subject", ""), ("Polarity", "POS"), ("ContextualModality", "actual")]), Standing::Happened);
    assert_eq!(of(&[("polarity", "neg"), ("DocTimeRel", "AFTER")]), Standing::Negated);
    assert_eq!(of(&[("ContextualModality", "Hedged")]), Standing::Hypothetical);
    assert_eq!(of(&[("DocTimeRel", "after")]), Standing::Planned);
    assert_eq!(of(&[("Subject", "family_member"), ("Polarity", "NEG")]), Standing::OtherPerson);
    assert_eq!(event(&note("[Surgery] on {1 July|2024-07-01}."), "Surgery").standing, Standing::Planned);
}

#[test]
fn ranges_parse_as_they_print() {
    for text in ["", "2024", "2024-03", "2024-03-01/2024-05", "../2024-03-01", "2024/.."] {
        assert_eq!(text.parse::<Range>().unwrap().to_string(), text);
    }
    for text in ["2024-13", "2024-02-30", "2025/2024", "3/5/24", "éé", "../../.."] {
        assert!(text.parse::<Range>().is_err(), "{text}");
    }
}

#[test]
fn off_and_held_since_give_an_end_whatever_a_model_says() {
    for text in ["She has been off [warfarin] since {May|2024-05}.", "Her [warfarin] held since {May|2024-05}."] {
        let dated = event(&linked(text, &[("warfarin", "BEGINS-ON", "May", 0.99)]), "warfarin");
        assert_eq!(summary(&dated), "../2024-05 ongoing > 2024-05 stated", "{text}");
    }
    let dated = event(&note("She has had [pain] on and off since {May|2024-05}."), "pain");
    assert_eq!(dated.start.range.to_string(), "2024-05");
}

#[test]
fn a_faint_link_dates_nothing_and_no_date_crosses_a_full_stop() {
    assert_eq!(summary(&event(&linked(APART, &[("May", "CONTAINS", "A", 0.2)]), "A")), "?");
    assert_eq!(summary(&event(&note("No [fever]. [warfarin] started {3 May|2024-05-03}."), "fever")), "?");
}
