//! `tlink evaluate` against the official scorers: anaforatools, and the answers of ScienceIE's script.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::evaluate::{entity, link, relation, save};
use crate::tlink;

fn data() -> PathBuf {
    env::var_os("TLINK_DATA").expect("TLINK_DATA is set").into()
}

fn python() -> Command {
    Command::new(env::var_os("TLINK_PYTHON").expect("TLINK_PYTHON is set"))
}

/// Both tools must print the same bytes. The result is what each said on standard error.
#[track_caller]
fn assert_same_table(reference: &Path, predicted: Option<&Path>, flags: &str) -> [String; 2] {
    let mut arguments = vec![Path::new("-r"), reference];
    arguments.extend(predicted.into_iter().flat_map(|predicted| [Path::new("-p"), predicted]));
    arguments.extend(flags.split_whitespace().map(Path::new));
    let theirs = python().args(["-m", "anafora.evaluate"]).args(&arguments).output().unwrap();
    let ours = tlink().arg("evaluate").args(&arguments).output().unwrap();
    let [(theirs, their_log), (ours, our_log)] = [theirs, ours].map(|output| {
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{flags}: {log}");
        (String::from_utf8(output.stdout).unwrap(), log)
    });
    assert!(theirs.lines().count() > 1, "{flags}: nothing was scored");
    theirs.lines().zip(ours.lines()).for_each(|(theirs, ours)| assert_eq!(ours, theirs, "{flags}"));
    assert_eq!(ours.len(), theirs.len(), "{flags}");
    [their_log, our_log]
}

fn perturb(gold: &Path, seed: u64) -> tempfile::TempDir {
    let (out, script) = (tempfile::tempdir().unwrap(), data().join("../peers/perturb_anafora.py"));
    assert!(python().arg(script).arg(gold).arg(out.path()).arg(seed.to_string()).status().unwrap().success());
    out
}

fn json(reference: &Path, predicted: &Path, flags: &str) -> Value {
    let mut command = tlink();
    command.args(["evaluate", "--json", "-r"]).arg(reference).arg("-p").arg(predicted).args(flags.split(' '));
    serde_json::from_slice(&command.assert().success().get_output().stdout).unwrap()
}

/// The scorer that training uses must agree with the table, and so with anaforatools.
fn assert_same_by_label(reference: &Path, predicted: &Path, flags: &str) {
    let (table, by_label) =
        (json(reference, predicted, flags), json(reference, predicted, &format!("{flags} --by-label")));
    for count in ["reference", "predicted", "precision_correct", "recall_correct"] {
        assert_eq!(by_label["systems"][0]["micro"][count].as_u64().unwrap(), table["scores"][0][count], "{count}");
    }
}

#[test]
#[ignore = "needs TLINK_DATA and TLINK_PYTHON"]
fn all_of_thyme_dev_under_closure() {
    let gold = data().join("thyme-annotations/Dev");
    let out = perturb(&gold, 0);
    let flags = "-x Temporal-Relation -i TLINK:Type:CONTAINS --temporal-closure";
    assert_same_table(&gold, Some(out.path()), flags);
    assert_same_by_label(&gold, out.path(), flags);
}

#[test]
#[ignore = "needs TLINK_DATA and TLINK_PYTHON"]
fn some_of_thyme_dev_with_many_flags() {
    let documents = anafora_reader::find_documents(data().join("thyme-annotations/Dev")).unwrap();
    let files = documents.iter().flat_map(|document| &document.annotations);
    let mut files: Vec<_> = files.filter(|file| file.schema.as_deref() == Some("Temporal-Relation")).collect();
    // anaforatools needs minutes for the long notes under closure of all types, and under --overlap.
    files.retain(|file| (20_000..90_000).contains(&file.path.metadata().unwrap().len()));
    for seed in 1..=3 {
        let gold = tempfile::tempdir().unwrap();
        for file in files.sample(&mut ChaCha8Rng::seed_from_u64(seed), 4) {
            let folder = gold.path().join(file.path.parent().unwrap().file_name().unwrap());
            fs::create_dir(&folder).unwrap();
            fs::copy(&file.path, folder.join(file.path.file_name().unwrap())).unwrap();
        }
        let out = perturb(gold.path(), seed);
        for flags in [
            "",
            "-i TLINK:Type --temporal-closure --per-document",
            "-i EVENT TIMEX3:Class -e EVENT:Degree EVENT:Polarity:POS --per-document",
            "-e TIMEX3 *:DocTimeRel",
            "-i TLINK:Type EVENT:DocTimeRel *:<span> --overlap",
        ] {
            assert_same_table(gold.path(), Some(out.path()), flags);
        }
    }
}

const LABELS: &str = "BEFORE AFTER IBEFORE IAFTER CONTAINS INCLUDES IS_INCLUDED BEGINS-ON ENDS-ON BEGINS BEGUN_BY ENDS \
                      ENDED_BY SIMULTANEOUS IDENTITY DURING DURING_INV OVERLAP CONTAINS CONTAINS BEFORE VAGUE";

/// Up to six intervals, two of which may share a span, with self-links, repeats and contradictions.
fn random_graph(rng: &mut ChaCha8Rng) -> String {
    let (labels, size): (Vec<_>, _) = (LABELS.split_whitespace().collect(), rng.random_range(1..7));
    let mut xml = String::new();
    for id in 0..size {
        let at = if rng.random_bool(0.1) { 0 } else { 10 * id };
        xml += &entity(id, "EVENT", &format!("{at},{}", at + 5), "");
    }
    for id in 0..rng.random_range(0..9) {
        xml += &link(id, (rng.random_range(0..size), labels.choose(rng).unwrap(), rng.random_range(0..size)));
    }
    xml
}

/// Empty and discontinuous spans; empty, repeated and missing properties; and values that name other annotations.
fn random_annotations(rng: &mut ChaCha8Rng, circular: bool) -> String {
    let mut xml = String::new();
    let mut values = ["x", "y", "", "*", "9@e"].map(String::from).to_vec();
    if circular && rng.random_bool(0.2) {
        values.push("1@e".into());
    }
    for id in 0..rng.random_range(1..9) {
        let mut properties = String::new();
        for _ in 0..rng.random_range(0..4) {
            let name = ["P", "Q", "R"].choose(rng).unwrap();
            properties += &format!("<{name}>{}</{name}>", values.choose(rng).unwrap());
        }
        if id > 0 && rng.random_bool(0.4) {
            xml += &relation(id, ["L", "M"].choose(rng).unwrap(), &properties);
            values.push(format!("{id}@r"));
        } else {
            let span = ["0,2", "1,4", "3,6", "5,5", "7,9", "0,2;7,9"].choose(rng).unwrap();
            xml += &entity(id, ["A", "B"].choose(rng).unwrap(), span, &properties);
            values.push(format!("{id}@e"));
        }
    }
    xml
}

/// A corpus for each annotator, in which each document is one random case.
fn random_corpora(sides: &[(&str, &str)], cases: usize, case: impl Fn(&mut ChaCha8Rng) -> String) -> tempfile::TempDir {
    let (root, mut rng) = (tempfile::tempdir().unwrap(), ChaCha8Rng::seed_from_u64(7));
    for number in 0..cases {
        for (folder, annotator) in sides {
            save(&root.path().join(folder), &format!("d{number}"), annotator, &case(&mut rng));
        }
    }
    root
}

const SIDES: &[(&str, &str)] = &[("gold", "gold"), ("out", "system")];

#[test]
#[ignore = "needs TLINK_PYTHON"]
fn random_graphs_under_closure() {
    let root = random_corpora(SIDES, 1000, random_graph);
    let (gold, out) = (root.path().join("gold"), root.path().join("out"));
    assert_same_table(&gold, Some(&out), "-i TLINK:Type --temporal-closure --per-document");
    assert_same_by_label(&gold, &out, "-i TLINK:Type --temporal-closure");
}

#[test]
#[ignore = "needs TLINK_PYTHON"]
fn random_schemas() {
    let root = random_corpora(SIDES, 150, |rng| random_annotations(rng, true));
    for flags in [
        "",
        "--per-document",
        "--per-document --overlap",
        "--per-doc -i A L:P *:Q:x",
        "--per-document -i A -i *:<span> *:P",
        "--per-document -i * -e B L:Q A:P:x *:R:*",
        "--per-document -e *:<span> A:*:y --overlap",
        "--per-document -i A:* L:*:*",
    ] {
        assert_same_table(&root.path().join("gold"), Some(&root.path().join("out")), flags);
    }
}

#[test]
#[ignore = "needs TLINK_PYTHON"]
fn agreement_between_annotators() {
    let annotators = ["gold", "ana", "ben", "preannotation"].map(|name| ("all", name));
    let root = random_corpora(&annotators, 30, |rng| random_annotations(rng, false));
    for flags in ["", "--per-document --overlap", "-x ana|ben"] {
        assert_same_table(root.path(), None, flags);
    }
    assert_same_table(random_corpora(&annotators, 30, random_graph).path(), None, "-i TLINK:Type --temporal-closure");
}

#[test]
#[ignore = "needs TLINK_PYTHON"]
fn verbose_lists_the_same_mistakes() {
    let root = random_corpora(SIDES, 20, random_graph);
    let (gold, out) = (root.path().join("gold"), root.path().join("out"));
    for number in 0..20 {
        fs::write(gold.join(format!("d{number}/d{number}")), "Écho, biopsy, scan. ".repeat(4)).unwrap();
    }
    let [theirs, ours] = assert_same_table(&gold, Some(&out), "-i EVENT TLINK --per-document --verbose");
    assert_eq!(ours, theirs);
    assert_same_table(&gold, Some(&out), "-i TLINK:Type --temporal-closure --verbose");
    assert_same_table(&gold, Some(&out), "-i TLINK:Type --verbose --temporal-closure");
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn scienceie_gives_the_official_answers() {
    let root = data().join("scienceie");
    let expected: Value = serde_json::from_slice(&fs::read(root.join("scorer-cases/expected.json")).unwrap()).unwrap();
    for (case, expected) in expected.as_object().unwrap() {
        let found = json(&root.join("dev"), &root.join("scorer-cases").join(case), "--scorer scienceie");
        let system = &found["systems"][0];
        let rows =
            [("Hyponym-of", &system["labels"][0]), ("Synonym-of", &system["labels"][1]), ("overall", &system["micro"])];
        for (name, row) in rows {
            assert_eq!(row["reference"], expected[name]["gold"], "{case} {name}");
            for rate in ["precision", "recall", "f1"] {
                let error = row[rate].as_f64().unwrap() - expected[name][rate].as_f64().unwrap();
                assert!(error.abs() < 1e-6, "{case} {name} {rate}");
            }
        }
    }
}
