//! `tlink check`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::tlink;

const NOTE: &str = "In March a colonoscopy and biopsy preceded her surgery.";

/// The note in JSON Lines, with these links as `id label source target`.
fn note(links: &[&str]) -> String {
    let entities =
        [("march", "TIMEX3", 3, 8), ("scope", "EVENT", 11, 22), ("bx", "EVENT", 27, 33), ("op", "EVENT", 47, 54)];
    let entities = entities.map(|(id, kind, begin, end)| json!({"id": id, "type": kind, "spans": [[begin, end]]}));
    let link = |link: &&str| {
        let [id, label, source, target] = link.split(' ').collect::<Vec<_>>()[..] else { panic!("{link}") };
        json!({"id": id, "type": "TLINK", "label": label, "source": source, "target": target})
    };
    let relations: Vec<Value> = links.iter().map(link).collect();
    json!({"id": "n1", "text": NOTE, "entities": entities, "relations": relations}).to_string()
}

/// An Anafora file with one annotation a line, from line 2: entities as `id span`, links as `id label source target`.
fn anafora(annotations: &[&str]) -> String {
    let element = |annotation: &&str| match annotation.split(' ').collect::<Vec<_>>()[..] {
        [id, span] => format!("<entity><id>{id}</id><span>{span}</span><type>EVENT</type></entity>\n"),
        [id, label, source, target] => format!(
            "<relation><id>{id}</id><type>TLINK</type><properties><Source>{source}</Source><Type>{label}</Type>\
             <Target>{target}</Target></properties></relation>\n"
        ),
        _ => panic!("{annotation}"),
    };
    format!("<data><annotations>\n{}</annotations></data>\n", annotations.iter().map(element).collect::<String>())
}

fn corpus(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

/// The exit code, standard output and standard error.
fn check(folder: impl AsRef<Path>, flags: &[&str]) -> (i32, String, String) {
    let output = tlink().arg("check").arg(folder.as_ref()).args(flags).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn report(folder: impl AsRef<Path>, flags: &[&str]) -> (i32, Value) {
    let (code, out, errors) = check(folder, &[flags, &["--json"]].concat());
    (code, serde_json::from_str(&out).expect(&errors))
}

fn problems<'a>(report: &'a Value, kind: &str) -> Vec<&'a Value> {
    report["problems"].as_array().unwrap().iter().filter(|problem| problem["kind"] == kind).collect()
}

/// The ids of the links in each problem of one kind.
fn link_ids<'a>(report: &'a Value, kind: &str) -> Vec<Vec<&'a str>> {
    let ids = |problem: &'a Value| problem["links"].as_array().unwrap().iter().map(|link| link["id"].as_str().unwrap());
    problems(report, kind).into_iter().map(|problem| ids(problem).collect()).collect()
}

#[test]
fn a_sound_corpus_is_counted_and_passes() {
    let folder = corpus(&[("a.jsonl", &note(&["r1 CONTAINS march scope", "r2 CONTAINS march bx", "r3 BEFORE bx op"]))]);
    let (code, report) = report(&folder, &[]);
    assert_eq!(code, 0);
    assert_eq!(
        report,
        json!({
            "documents": 1,
            "documents_without_text": 0,
            "entities": {"EVENT": 3, "TIMEX3": 1},
            "links": {"TLINK": {"BEFORE": 1, "CONTAINS": 2}},
            "link_ends": {"TLINK": {"EVENT": {"EVENT": 1}, "TIMEX3": {"EVENT": 2}}},
            "groups": {},
            "distances": {
                "tokens": {"TLINK": {
                    "BEFORE": {"median": 2, "p90": 2, "p99": 2, "max": 2},
                    "CONTAINS": {"median": 1, "p90": 3, "p99": 3, "max": 3},
                }},
                "characters": {},
            },
            "candidates": {"recipe": "one-pass", "documents": 1, "candidates": 12, "positives": 3, "recall": 1.0},
            "errors": 0,
            "warnings": 0,
            "problems": [],
        })
    );
    let (_, text, _) = check(&folder, &[]);
    assert!(text.starts_with("1 document\n") && text.ends_with("\n0 errors, 0 warnings\n"), "{text}");
    assert!(text.lines().any(|line| line.split_whitespace().eq(["TLINK", "CONTAINS", "1", "3", "3", "3"])), "{text}");
}

#[test]
fn warnings_alone_pass() {
    let links =
        ["r1 BEFORE bx op", "r2 BEFORE bx op", "r3 AFTER op bx", "r4 NOTED-ON bx march", "r5 NOTED-ON op march"];
    let (code, report) = report(corpus(&[("a.jsonl", &note(&links))]), &[]);
    assert_eq!((code, &report["errors"], &report["warnings"]), (0, &json!(0), &json!(3)));
    assert_eq!(link_ids(&report, "duplicate-link"), [["r1", "r2"]]);
    assert_eq!(link_ids(&report, "equivalent-link"), [["r1", "r3"]]);
    assert_eq!(link_ids(&report, "unknown-label"), [["r4"]]);
}

#[test]
fn each_mistake_is_one_error_with_its_shortest_cycle() {
    let links = [
        "r1 CONTAINS march scope",
        "r2 CONTAINS scope bx",
        "r3 CONTAINS march bx",
        "r4 BEFORE march op",
        "r5 BEFORE op bx",
        "r6 BEFORE op bx",
        "r7 CONTAINS op op",
        "r8 BEFORE bx scope",
    ];
    let (code, report) = report(corpus(&[("a.jsonl", &note(&links))]), &[]);
    assert_eq!((code, &report["errors"]), (1, &json!(3)));
    assert_eq!(link_ids(&report, "contradiction"), [vec!["r2", "r8"], vec!["r3", "r4", "r5"]]);
    assert_eq!(link_ids(&report, "self-link"), [["r7"]]);
}

#[test]
fn the_meaning_of_begins_on_is_a_choice() {
    let folder = corpus(&[("a.jsonl", &note(&["r1 BEGINS-ON scope march", "r2 OVERLAP scope march"]))]);
    assert_eq!(check(&folder, &[]).0, 0);
    assert_eq!(link_ids(&report(&folder, &["--meanings", "thyme"]).1, "contradiction"), [["r1", "r2"]]);
}

#[test]
fn words_are_shown_only_on_request() {
    let folder = corpus(&[("a.jsonl", &note(&["r1 BEFORE bx op", "r2 BEFORE op bx", "r3 BEFORE op gone"]))]);
    for flags in [&[][..], &["--json"], &["-vv"]] {
        let (_, out, errors) = check(&folder, flags);
        assert!(out.contains("r2") && !format!("{out}{errors}").contains("surgery"), "{out}{errors}");
    }
    let (_, out, _) = check(&folder, &["--show-text"]);
    assert!(out.contains(r#"line 1: r1: bx [27,33] "biopsy" BEFORE op [47,54] "surgery""#), "{out}");
    let (_, report) = report(&folder, &["--show-text"]);
    assert_eq!(problems(&report, "contradiction")[0]["links"][0]["target"]["text"], "surgery");
}

#[test]
fn problems_have_their_file_and_line() {
    let xml = anafora(&[
        "e1 11,22",
        "e2 27,33",
        "e3 50,900",
        "e4 11,22",
        "r1 BEFORE e1 e9",
        "r2 BEFORE e1 e2",
        "r3 CONTAINS e1 e2",
        "r4 CONTAINS e1 e4",
    ]);
    let name = "n1.Temporal-Relation.gold.completed.xml";
    let folder = corpus(&[("n1/n1", NOTE), (&format!("n1/{name}"), &xml)]);
    let (code, report) = report(&folder, &[]);
    let found: Vec<Value> = (report["problems"].as_array().unwrap().iter())
        .inspect(|problem| assert!(problem["file"].as_str().unwrap().ends_with(name) && problem["document"] == "n1"))
        .map(|problem| json!([problem["line"], problem["id"], problem["severity"], problem["kind"]]))
        .collect();
    let expected = json!([
        [4, "e3", "error", "reading"],
        [5, "e4", "warning", "duplicate-entity"],
        [6, "r1", "error", "reading"],
        [7, "r2", "error", "contradiction"],
        [9, "r4", "warning", "same-span-link"],
    ]);
    assert_eq!((code, json!(found)), (1, expected));
    let cycle =
        "7: link r2 contradicts r3\n    line 7: r2: e1 [11,22] BEFORE e2 [27,33]\n    line 8: r3: e1 [11,22] CON";
    assert!(check(&folder, &[]).1.contains(&format!("{name}:{cycle}")));
}

#[test]
fn every_annotators_file_is_checked_apart_and_needs_no_text() {
    let file = |link| anafora(&["e1 0,5", "e2 12,20", link]);
    let folder = corpus(&[
        ("n1/n1.Temporal-Relation.ann.completed.xml", &file("r1 BEFORE e1 e2")),
        ("n1/n1.Temporal-Relation.bob.completed.xml", &file("r1 BEFORE e2 e1")),
    ]);
    let (code, report) = report(&folder, &[]);
    assert_eq!((code, &report["documents"], &report["documents_without_text"]), (0, &json!(1), &json!(1)));
    assert_eq!(report["links"], json!({"TLINK": {"BEFORE": 2}}));
    assert_eq!(report["distances"]["characters"]["TLINK"]["BEFORE"]["max"], 7);
    assert!(check(&folder, &["--show-text"]).2.contains("--text"));
}

#[test]
fn an_unreadable_file_does_not_hide_the_problems_of_the_next() {
    let folder = corpus(&[
        ("n1/n1.Temporal-Relation.gold.completed.xml", "<data>\n<annotations>\n</data>"),
        ("n2/n2.Temporal-Relation.gold.completed.xml", &anafora(&["e1 0,5", "r1 BEFORE e1 e1"])),
    ]);
    let (code, report) = report(&folder, &[]);
    assert_eq!((code, &report["errors"]), (1, &json!(2)));
    assert_eq!(problems(&report, "unreadable")[0]["line"], 3);
    assert_eq!(problems(&report, "self-link")[0]["document"], "n2");
}

#[test]
fn two_documents_with_one_id_are_both_counted() {
    let xml = anafora(&["e1 0,5"]);
    let folder = corpus(&[
        ("dev/n1/n1.Temporal-Relation.gold.completed.xml", &xml),
        ("train/n1/n1.Temporal-Relation.gold.completed.xml", &xml),
    ]);
    let (code, report) = report(&folder, &[]);
    assert_eq!((code, &report["documents"], problems(&report, "duplicate-document").len()), (0, &json!(2), 1));

    let (_, out, _) = check(corpus(&[("a.jsonl", &[note(&[]), note(&[])].join("\n"))]), &[]);
    assert!(out.contains("a.jsonl:2: the document at ") && out.contains("a.jsonl:1 also has the id n1"), "{out}");
}

#[test]
fn a_coreference_chain_is_counted_apart_from_the_links() {
    let chain = "<relation><id>c1</id><type>Identical</type><properties><FirstInstance>e1</FirstInstance>\
                 <Coreferring_String>e2</Coreferring_String><Coreferring_String>e3</Coreferring_String>\
                 </properties></relation></annotations>";
    let xml = anafora(&["e1 0,2", "e2 3,8", "e3 9,10"]).replace("</annotations>", chain);
    let (_, report) = report(corpus(&[("n1/n1.Coreference.gold.completed.xml", &xml)]), &[]);
    assert_eq!((&report["groups"], &report["links"]), (&json!({"Identical": 1}), &json!({})));
}

#[test]
fn an_empty_folder_does_not_pass() {
    let (code, _, errors) = check(corpus(&[]), &[]);
    assert!(code == 1 && errors.contains("no documents"), "{errors}");
}

#[test]
fn names_from_a_file_cannot_drive_the_terminal() {
    let (_, out, _) = check(corpus(&[("a.jsonl", &note(&["r\u{1b}[2J ODD\nerror: bx bx"]))]), &[]);
    assert!(!out.contains('\u{1b}'));
    assert_eq!(out.lines().filter(|line| line.starts_with("error")).count(), 1, "{out}");
}

#[test]
fn the_recall_of_candidates_follows_the_recipe_or_is_left_out_with_a_reason() {
    let linked = note(&["r1 CONTAINS march scope", "r2 CONTAINS march op"]);
    let folder = corpus(&[
        ("linked.jsonl", &linked),
        ("bare.jsonl", &note(&[])),
        ("n/n.xml", &anafora(&["a 0,1", "b 2,3", "r CONTAINS a b"])),
        ("near.toml", "extends = 'rc-sg'\n[candidates]\nmax_tokens = 3\n"),
    ]);
    let candidates = |path: &str, flags: &[&str]| report(folder.path().join(path), flags).1["candidates"].take();
    let near = folder.path().join("near.toml");
    assert_eq!(candidates("linked.jsonl", &["--recipe", near.to_str().unwrap()])["recall"], 0.5);
    assert_eq!(candidates("bare.jsonl", &[]), json!({"left_out": "there are no links"}));
    assert!(candidates("n", &[])["left_out"].as_str().unwrap().ends_with("--text"));
    assert_eq!(check(folder.path().join("linked.jsonl"), &["--recipe", "absent"]).0, 1);
}

fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("TLINK_DATA").expect("TLINK_DATA names the folder of corpora")).join(path)
}

fn contradictory_documents(report: &Value) -> usize {
    let documents = problems(report, "contradiction").into_iter().map(|problem| problem["document"].as_str());
    documents.collect::<BTreeSet<_>>().len()
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn thyme_dev_has_its_known_faults() {
    let (code, report) = report(data("thyme-annotations/Dev"), &["-x", "clinic.*Temporal-Relation"]);
    assert_eq!((code, &report["documents"], &report["documents_without_text"]), (1, &json!(98), &json!(98)));
    assert_eq!(report["links"]["TLINK"]["CONTAINS"], 6215);
    assert_eq!(report["links"]["ALINK"].as_object().unwrap().values().flat_map(Value::as_u64).sum::<u64>(), 259);
    let duplicates = problems(&report, "duplicate-link");
    assert_eq!(duplicates.iter().filter(|problem| problem["links"][0]["type"] == "TLINK").count(), 58);
    assert_eq!(contradictory_documents(&report), 24);
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn e3c_english_has_its_known_faults() {
    let (code, report) = report(data("e3c/data_annotation/English/layer1"), &[]);
    assert_eq!((code, &report["documents"], &report["entities"]["EVENT"]), (1, &json!(84), &json!(2042 + 2843)));
    assert_eq!(problems(&report, "self-link").len(), 1);
    assert_eq!(contradictory_documents(&report), 8);
}
