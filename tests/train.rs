//! `tlink train`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::tlink;

/// The notes' own words, which no message may have.
const PATIENT: &str = "Quillfeather";
const EVENTS: [&str; 4] = ["colonoscopy", "biopsy", "pyrexia", "laparotomy"];

/// Under this a run takes a moment, whatever the built-in recipe says.
const TINY: &str = "extends = 'rc-sg'
input = { word_width = 8, min_count = 1 }
encoder.units = 12
dropout = { input = 0.1, output = 0.1 }
skip_gram.pretrain_epochs = 2
schedule = { batch = 16, rate = 0.03, min_epochs = 1, max_epochs = 2, patience = 1000, held_out = 6 }
";

/// Notes in which `during` between two events means that the second contains the first.
pub fn notes() -> Vec<Value> {
    let each = |i: usize| {
        let (first, cue, second) = (EVENTS[i / 2 % 4], ["during", "or"][i % 2], EVENTS[i / 8]);
        let text = format!("{PATIENT} had {first} {cue} {second}.");
        let (begin, end) = (PATIENT.len() + 5, text.len() - 1);
        let link = json!({"id": "r1", "type": "TLINK", "label": "CONTAINS", "source": "e2", "target": "e1"});
        json!({"id": format!("n{i:02}"), "text": text, "relations": Vec::from_iter((cue == "during").then_some(link)),
            "entities": [{"id": "e1", "type": "EVENT", "spans": [[begin, begin + first.len()]]},
                         {"id": "e2", "type": "EVENT", "spans": [[end - second.len(), end]]}]})
    };
    (0..32).map(each).collect()
}

/// A folder that starts with `notes.jsonl` and `tiny.toml`.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("tiny.toml", TINY);
        desk.write_notes("notes.jsonl", &notes());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_notes(&self, name: &str, notes: &[Value]) {
        self.write(name, String::from_iter(notes.iter().map(|note| format!("{note}\n"))));
    }

    /// The bytes of each file in a folder, by name.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
    }

    /// Expects `code` and no words of the notes on standard error. Gives standard output and standard error.
    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> (String, String) {
        let run = tlink().current_dir(&self.0).args(arguments.split_whitespace()).assert().code(code);
        let [out, log] = [&run.get_output().stdout, &run.get_output().stderr].map(|b| String::from_utf8_lossy(b));
        for word in EVENTS.iter().chain([&PATIENT]) {
            assert!(!log.to_lowercase().contains(&word.to_lowercase()), "{log}");
        }
        (out.into(), log.into())
    }

    /// Trains on the notes with the tiny recipe, and gives standard error.
    #[track_caller]
    pub fn train(&self, flags: &str, code: i32) -> String {
        let (out, log) = self.run(&format!("train notes.jsonl --recipe tiny.toml {flags}"), code);
        assert_eq!(out, "");
        log
    }

    /// The command must fail with this in its error, and leave nothing behind.
    #[track_caller]
    pub fn assert_refused(&self, arguments: &str, code: i32, expected: &str) {
        let count = || fs::read_dir(&self.0).unwrap().count();
        let (before, (out, log)) = (count(), self.run(arguments, code));
        assert!(log.split_once("error: ").is_some_and(|(_, error)| error.contains(expected)), "{arguments}: {log}");
        assert_eq!((count(), out.as_str()), (before, ""), "{arguments}");
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

#[test]
fn writes_a_model_and_says_what_it_learned() {
    let desk = Desk::new();
    let log = desk.train("-o model --seed 7 -vv", 0);
    for line in ["recipe tiny, seed 7", "learning CONTAINS", "64 candidates, 16 with a link", "epoch 2", "wrote model"]
    {
        assert!(log.contains(line), "{log}");
    }
    let names = ["README.md", "model.json", "recipe.toml", "tokenizer.json", "training.json", "weights.safetensors"];
    assert_eq!(Vec::from_iter(desk.files("model").into_keys()), names);
    assert!(!desk.path("model.partial").exists());

    assert_eq!(desk.train("-o again/ --seed 7 -q", 0), "");
    assert!(desk.files("again") == desk.files("model"));
}

#[test]
fn the_labels_choose_the_default_recipe() {
    let desk = Desk::new();
    desk.write("other.jsonl", desk.text("notes.jsonl").replace("TLINK", "CAUSE"));
    for (corpus, expected) in [("notes", "recipe one-pass,"), ("other", "recipe relations,")] {
        let log = desk.run(&format!("train {corpus}.jsonl -o {corpus} --set schedule.max_epochs=1"), 0).1;
        assert!(log.contains(expected), "{log}");
    }
}

#[test]
fn bad_input_is_an_error_with_its_place_and_leaves_nothing() {
    let desk = Desk::new();
    for corpus in ["malformed", "textless"] {
        desk.run(&format!("convert notes.jsonl --to anafora -o {corpus}"), 0);
    }
    let xml = "malformed/n02/n02.Temporal-Relation.gold.completed.xml";
    desk.write(xml, format!("<data>\n<annotations>\n<entity>{PATIENT}</relation>"));
    fs::remove_file(desk.path("textless/n02/n02")).unwrap();
    fs::create_dir(desk.path("empty")).unwrap();
    desk.write_notes("unlinked.jsonl", &notes()[1..2]);
    desk.write("cut.jsonl", format!("{}\n{{\"text\": \"{PATIENT}", notes()[0]));
    desk.write("misspelt.toml", "extends = 'rc-sg'\n[encoder]\nunit = 5");
    let cases = [
        ("malformed", 1, "n02.Temporal-Relation.gold.completed.xml:3"),
        ("textless", 1, "n02"),
        ("empty", 1, "empty: no documents"),
        ("absent", 1, "absent: "),
        ("cut.jsonl", 1, "cut.jsonl:2: "),
        ("unlinked.jsonl", 1, "unlinked.jsonl: nothing to learn"),
        ("notes.jsonl --dev empty", 1, "empty: no documents"),
        ("notes.jsonl --unlabeled absent.csv", 1, "absent.csv: "),
        ("notes.jsonl --recipe misspelt.toml", 1, "misspelt.toml:3: unknown key `unit`; did you mean `units`?"),
        ("notes.jsonl --recipe rc-gs", 1, "built in: rc-random"),
        ("notes.jsonl --set input.vectors=absent.txt", 1, "absent.txt: "),
        ("notes.jsonl --set encoder.unit=5", 2, "did you mean `units`?"),
        ("notes.jsonl --set schedule.batch=0", 2, "schedule.batch must be from 1"),
        ("notes.jsonl --mentioning colon", 2, "--unlabeled"),
        ("notes.jsonl --device gpu", 2, "cpu, cuda or cuda:N"),
    ];
    for (arguments, code, expected) in cases {
        desk.assert_refused(&format!("train {arguments} -o model"), code, expected);
    }
    desk.assert_refused("train notes.jsonl -o tiny.toml --force", 1, "tiny.toml cannot hold a model");
    desk.assert_refused("train notes.jsonl -o .", 2, "name a folder");
}

#[test]
fn broken_duplicate_and_contradictory_annotations_do_not_stop_a_run() {
    let (desk, mut notes) = (Desk::new(), notes());
    notes[0]["entities"][0]["spans"] = json!([[900, 905]]);
    notes[2]["relations"][0]["target"] = json!("e9");
    for note in &mut notes[4..] {
        let link = |id, from, to| json!({"id": id, "type": "TLINK", "label": "CONTAINS", "source": from, "target": to});
        note["relations"] = json!([link("r1", "e1", "e2"), link("r2", "e1", "e2"), link("r3", "e2", "e1")]);
    }
    desk.write_notes("notes.jsonl", &notes);
    let log = desk.train("-o model", 0);
    assert!(log.contains("warning: notes.jsonl:1: ") && log.contains("warning: notes.jsonl:3: "), "{log}");
    assert!(desk.path("model/model.json").exists());
}

#[test]
fn a_model_that_finds_no_links_warns() {
    let log = Desk::new().train("-o model --set schedule.threshold=1", 0);
    assert!(log.contains("warning: the model finds no links"), "{log}");
}

#[test]
fn only_force_replaces_a_model_and_it_keeps_other_files() {
    let desk = Desk::new();
    desk.train("-o model", 0);
    desk.write("model/mine.txt", "kept");
    let before = desk.files("model");
    desk.assert_refused("train notes.jsonl -o model", 1, "--force");
    desk.train("-o model --force --set candidates.max_tokens=0", 1);
    assert!(desk.files("model") == before);

    desk.train("-o model --force --seed 2", 0);
    assert!(desk.files("model")["weights.safetensors"] != before["weights.safetensors"]);
    assert_eq!(desk.text("model/mine.txt"), "kept");
}

#[test]
fn a_killed_run_goes_on_and_ends_with_the_same_bytes() {
    let (desk, flags) = (Desk::new(), "--threads 2 --set schedule.max_epochs=80");
    desk.train(&format!("{flags} -o whole"), 0);
    for (stage, line) in [("pre-training", "pre-training, epoch 1:"), ("training", "training, epoch 2:")] {
        let kill = |out: &String| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_tlink"));
            command.args(format!("train notes.jsonl --recipe tiny.toml {flags} -o {out}").split(' '));
            let mut child = command.current_dir(&desk.0).stderr(Stdio::piped()).spawn().unwrap();
            let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
            assert!(log.any(|said| said.unwrap().starts_with(line)));
            child.kill().unwrap();
            child.wait().unwrap();
            !desk.path(out).exists()
        };
        // On a busy machine a run can end before the signal comes.
        let out = (0..10).map(|attempt| format!("{stage}-{attempt}")).find(kill).unwrap();
        let log = desk.train(&format!("{flags} -o {out}"), 0);
        assert!(log.lines().any(|said| said.starts_with(&format!("{stage}: going on from"))), "{log}");
        assert!(desk.files(&out) == desk.files("whole"));
        assert!(!desk.path(&format!("{out}.partial")).exists());
    }
}

#[test]
fn unlabelled_notes_are_selected_from_a_gzipped_table() {
    let rows = [
        ("Discharge summary", "Colon cancer, colon and cancer.\nalpha"),
        ("Radiology", "colon cancer colon cancer bravo"),
        ("Discharge summary", "semicolon cancer colon cancer charlie"),
        ("Discharge summary", "COLON CANCER COLON CANCER delta"),
        ("Discharge summary", "colon cancer colon cancer echo"),
    ];
    let (desk, mut table) = (Desk::new(), GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    writeln!(table, "ROW_ID,CATEGORY,TEXT").unwrap();
    rows.iter().zip(1..).for_each(|((kind, text), id)| writeln!(table, "{id},{kind},\"{PATIENT} {text}\"").unwrap());
    desk.write("archive.csv.gz", table.finish().unwrap());
    let cases: [(&str, &[&str]); 4] = [
        ("", &["alpha", "bravo", "charlie", "delta", "echo"]),
        ("--mentioning colon,cancer --mentions 2 --first 3", &["alpha", "bravo", "delta"]),
        ("--where CATEGORY=Radiology", &["bravo"]),
        ("--mentioning rectum", &[]),
    ];
    for (flags, expected) in cases {
        let log = desk.train(&format!("-o model --force -v --unlabeled archive.csv.gz {flags}"), 0);
        let words = desk.text("model/tokenizer.json");
        let known = cases[0].1.iter().copied().filter(|word| words.contains(&format!("\"{word}\"")));
        assert_eq!(Vec::from_iter(known), expected, "{flags}");
        assert_eq!(log.contains("no unlabelled note was selected"), expected.is_empty(), "{log}");
    }
}

#[test]
#[cfg(not(feature = "cuda"))]
fn a_cpu_build_says_how_to_get_cuda() {
    let desk = Desk::new();
    desk.assert_refused("train notes.jsonl -o model --device cuda", 1, "--features cuda");
    desk.train("-o model", 0);
    desk.assert_refused("predict notes.jsonl -m model --to brat -o out --device cuda:1", 1, "--features cuda");
}
