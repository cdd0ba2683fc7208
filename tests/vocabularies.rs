//! `--terms` with a standard vocabulary.

use crate::ward::{Ward, line};

const ATHENA: &str = "--no-model --terms athena";

fn ward() -> Ward {
    let ward = Ward::new();
    let concepts = "concept_id|concept_name|domain_id|vocabulary_id|standard_concept|concept_code\n\
        10|Hypertensive disorder|Condition|SNOMED|S|38341003\n\
        11|Essential hypertension|Condition|SNOMED|S|59621000\n\
        12|warfarin|Drug|RxNorm|S|11289\n";
    for (name, table) in [
        ("CONCEPT", concepts),
        ("CONCEPT_SYNONYM", "concept_id|concept_synonym_name\n11|primary hypertension\n12|was\n"),
        ("CONCEPT_ANCESTOR", "ancestor_concept_id|descendant_concept_id\n10|10\n10|11\n"),
    ] {
        ward.write(&format!("athena/{name}.csv"), table.replace('|', "\t"));
    }
    let text = "She has had primary hypertension since 2019. Warfarin was started on 3 May 2024.";
    ward.write("notes.jsonl", line("n", "p", "2024-05-10", text));
    ward
}

#[test]
fn events_carry_their_codes() {
    let ward = ward();
    assert_eq!(
        ward.run(&format!("extract notes.jsonl {ATHENA} --to csv"), 0).columns("concept kind code concept_id"),
        ["Essential hypertension problem SNOMED:59621000 11", "warfarin drug RxNorm:11289 12"]
    );
    for (flags, code) in [("--domain drug", "RxNorm:11289"), ("--under SNOMED:38341003", "SNOMED:59621000")] {
        let events = ward.run(&format!("extract notes.jsonl {ATHENA}/CONCEPT.csv {flags} --to csv"), 0);
        assert_eq!(events.columns("code"), [code]);
    }
}

#[test]
fn codes_reach_the_timeline_by_every_way() {
    let ward = ward();
    for to in ["csv", "episodes"] {
        let direct = ward.run(&format!("timeline notes.jsonl {ATHENA} --to {to}"), 0);
        assert_eq!(direct.columns("code"), ["SNOMED:59621000", "RxNorm:11289"]);
        for format in ["csv", "jsonl"] {
            ward.run(&format!("extract notes.jsonl {ATHENA} --force -o events.{format}"), 0);
            assert_eq!(ward.run(&format!("timeline events.{format} --to {to}"), 0).out, direct.out);
        }
    }
    let renamed = ward.run("timeline events.jsonl --terms terms.csv --to csv", 0);
    assert_eq!(renamed.columns("concept code"), ["warfarin "]);
}

#[test]
fn what_cannot_be_done_is_refused() {
    let ward = ward();
    let replacing = format!("extract notes.jsonl {ATHENA} --force -o athena/CONCEPT_SYNONYM.csv");
    assert!(ward.run(&replacing, 1).log.contains("would replace the input"));
    std::fs::remove_file(ward.path("athena/CONCEPT_ANCESTOR.csv")).unwrap();
    for (flags, code, message) in [
        ("--domain Drug", 2, "--terms"),
        ("--terms terms.csv --domain Drug", 1, "only a vocabulary can be narrowed"),
        ("--terms athena --domain Drugs", 1, "it has Condition, Drug"),
        ("--terms athena --under 10", 1, "CONCEPT_ANCESTOR.csv, which is missing"),
    ] {
        let log = ward.run(&format!("extract notes.jsonl --no-model {flags}"), code).log;
        assert!(log.contains(message), "{log}");
    }
}
