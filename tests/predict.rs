//! `tlink predict`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::tlink;
use crate::train::{Desk, notes};

/// With `model`, which has learned the notes' rule.
fn trained(flags: &str) -> Desk {
    let desk = Desk::new();
    desk.train(&format!("-o model --dev notes.jsonl --set schedule.max_epochs=30 {flags}"), 0);
    desk
}

/// The notes with the model's links.
#[track_caller]
fn predict(desk: &Desk, arguments: &str) -> Vec<Value> {
    let lines = desk.run(&format!("predict {arguments} -m model --to jsonl -o -"), 0).0;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn links(notes: &[Value]) -> Vec<[&Value; 4]> {
    let each = notes.iter().flat_map(|note| note["relations"].as_array().unwrap().iter().map(move |link| (note, link)));
    each.map(|(note, link)| [&note["id"], &link["source"], &link["label"], &link["target"]]).collect()
}

#[test]
fn finds_the_links_and_ignores_those_given() {
    let (desk, mut changed) = (trained(""), notes());
    let predicted = predict(&desk, "notes.jsonl -vv");
    assert_eq!(links(&predicted), links(&notes()));
    assert!(predicted[0]["relations"][0]["score"].as_f64().is_some_and(|score| (0.0..=1.0).contains(&score)));

    changed[1]["relations"] = changed[0]["relations"].take();
    changed[0]["relations"] = json!([]);
    desk.write_notes("changed.jsonl", &changed);
    assert_eq!(predict(&desk, "changed.jsonl"), predicted);
    assert_eq!(links(&predict(&desk, "notes.jsonl --threshold 0")).len(), notes().len());

    let mut piped = tlink();
    piped.args(["predict", "-", "--from", "jsonl", "--to", "jsonl", "-o", "-", "-m"]).arg(desk.path("model"));
    let output = piped.write_stdin(notes()[0].to_string()).assert().success().get_output().stdout.clone();
    assert_eq!(serde_json::from_slice::<Value>(&output).unwrap(), predicted[0]);
}

#[test]
fn every_format_holds_the_links_in_and_out() {
    let desk = trained("");
    for (format, out) in [("anafora", "a"), ("brat", "b"), ("xmi", "x"), ("jsonl", "j.jsonl.gz")] {
        desk.run(&format!("predict notes.jsonl -m model --to {format} -o {out}"), 0);
        let back = desk.run(&format!("convert {out} --to jsonl -o -"), 0).0;
        assert_eq!((back.lines().count(), back.matches("\"label\":\"CONTAINS\"").count()), (32, 16), "{format}");
        assert_eq!(links(&predict(&desk, out)).len(), 16, "{format}");
        desk.assert_refused(&format!("predict notes.jsonl -m model --to {format} -o {out}"), 1, "--force");
        desk.run(&format!("predict notes.jsonl -m model --to {format} -o {out} --force"), 0);
    }
    assert_eq!(Vec::from_iter(desk.files("a/n00").into_keys()), ["n00", "n00.Temporal-Relation.system.completed.xml"]);
}

#[test]
fn finding_nothing_comes_with_a_warning() {
    let desk = trained("");
    desk.write("plain.txt", notes()[0]["text"].as_str().unwrap());
    desk.write_notes("unlinked.jsonl", &notes()[1..2]);
    for (input, expected) in [("plain.txt", "have no entities"), ("unlinked.jsonl", "found no links")] {
        let (out, log) = desk.run(&format!("predict {input} -m model --to jsonl -o -"), 0);
        assert!(out.contains("\"relations\":[]") && log.starts_with("warning: ") && log.contains(expected), "{log}");
    }
}

#[test]
fn a_note_past_the_limit_is_passed_over() {
    let desk = trained("");
    let entities =
        Vec::from_iter((0..3300).map(|i| json!({"id": format!("e{i}"), "type": "X", "spans": [[0, i + 1]]})));
    let crowded = json!({"id": "crowded", "text": "x".repeat(3300), "entities": entities});
    desk.write_notes("mixed.jsonl", &[crowded, notes().remove(0)]);
    let (out, log) = desk.run("predict mixed.jsonl -m model --to jsonl -o -", 3);
    assert!(log.contains("mixed.jsonl:1: ") && log.contains("passed over"), "{log}");
    assert_eq!(serde_json::from_str::<Value>(&out).unwrap()["id"], "n00");
}

#[test]
fn bad_input_or_a_damaged_model_leaves_no_output() {
    let desk = trained("");
    let refused = |arguments: &str, code, expected: &str| {
        desk.assert_refused(&format!("predict {arguments} --to anafora -o out"), code, expected);
    };
    // Far enough down that some notes have been written by then.
    let good = (0..1500).map(|i| json!({"id": format!("n{i}"), "text": "pyrexia"}).to_string() + "\n");
    desk.write("cut.jsonl", String::from_iter(good) + "{\"text\": \"pyrexia");
    desk.assert_refused("predict cut.jsonl -m model --to jsonl -o out.jsonl", 1, "cut.jsonl:1501: ");
    fs::create_dir(desk.path("empty")).unwrap();
    refused("empty -m model", 1, "empty: no documents");
    refused("notes.jsonl -m empty", 1, "model.json");
    refused("notes.jsonl -m model --threshold 2", 2, "from 0 to 1");
    for name in ["model.json", "recipe.toml", "tokenizer.json", "weights.safetensors"] {
        let (path, bytes) = (format!("model/{name}"), desk.files("model").remove(name).unwrap());
        desk.write(&path, &bytes[..bytes.len() / 2]);
        refused("notes.jsonl -m model", 1, name);
        desk.write(&path, bytes);
    }
}

#[test]
#[ignore = "needs TLINK_PYTHON"]
fn anaforatools_scores_our_predictions_as_we_do() {
    let (desk, sample) = (Desk::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data/sample"));
    let run = |command: &str, part: &str, flags: &str| {
        let mut tlink = tlink();
        tlink.current_dir(desk.path("")).arg(command).arg(sample.join(part)).args(flags.split(' ')).assert().success();
    };
    run("train", "train", "--recipe tiny.toml --set schedule.batch=64 --set schedule.negatives=2 -o model");
    run("predict", "test", "-m model --threshold 0.1 --to anafora -o predicted");

    let mut python = Command::new(env::var_os("TLINK_PYTHON").expect("TLINK_PYTHON is set"));
    python.args(["-m", "anafora.evaluate"]);
    let mut ours = tlink();
    ours.arg("evaluate");
    let [theirs, ours] = [python.into(), ours].map(|mut command: assert_cmd::Command| {
        command.arg("-r").arg(sample.join("test")).arg("-p").arg(desk.path("predicted"));
        let run = command.args(["-i", "TLINK:Type:CONTAINS", "--temporal-closure"]).assert().success();
        String::from_utf8(run.get_output().stdout.clone()).unwrap()
    });
    assert_eq!(ours, theirs);
    let f1: f64 = ours.split_whitespace().last().unwrap().parse().unwrap();
    assert!(0.0 < f1 && f1 < 1.0, "{ours}");
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_and_cpu_open_each_others_models() {
    for (training, predicting) in [("cuda", "cpu"), ("cpu", "cuda")] {
        for encoder in ["kind=lstm", "kind=cnn", "attention=true --set encoder.bidirectional=true"] {
            let desk = trained(&format!("--device {training} --set encoder.{encoder}"));
            let predicted = predict(&desk, &format!("notes.jsonl --device {predicting}"));
            assert_eq!(links(&predicted), links(&notes()), "{encoder}, trained on {training}");
        }
    }
}
