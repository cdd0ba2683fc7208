//! `tlink evaluate`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::tlink;

const TEXT: &str = "Monday scan showed polyp. Surgery followed.";
const WORDS: [(&str, usize, usize); 4] = [("TIMEX3", 0, 6), ("EVENT", 7, 11), ("EVENT", 19, 24), ("EVENT", 26, 33)];
const CLOSURE: &str = "-i TLINK:Type:CONTAINS --temporal-closure";

type Links<'a> = &'a [(usize, &'a str, usize)];
const CHAIN: Links = &[(0, "CONTAINS", 1), (1, "CONTAINS", 2), (2, "BEFORE", 3)];
const SHORTCUT: Links = &[(0, "CONTAINS", 1), (0, "CONTAINS", 2), (0, "CONTAINS", 3)];

pub fn entity(id: usize, kind: &str, span: &str, properties: &str) -> String {
    let fields = format!("<id>{id}@e</id><span>{span}</span><type>{kind}</type>");
    format!("<entity>{fields}<properties>{properties}</properties></entity>\n")
}

pub fn relation(id: usize, kind: &str, properties: &str) -> String {
    format!("<relation><id>{id}@r</id><type>{kind}</type><properties>{properties}</properties></relation>\n")
}

pub fn link(id: usize, (source, label, target): (usize, &str, usize)) -> String {
    relation(id, "TLINK", &format!("<Source>{source}@e</Source><Type>{label}</Type><Target>{target}@e</Target>"))
}

/// Writes an Anafora file into its document's folder.
pub fn save(root: &Path, document: &str, annotator: &str, annotations: &str) {
    let folder = root.join(document);
    fs::create_dir_all(&folder).unwrap();
    let xml = format!("<data><annotations>\n{annotations}</annotations></data>");
    fs::write(folder.join(format!("{document}.Temporal.{annotator}.completed.xml")), xml).unwrap();
}

fn links(links: Links) -> String {
    links.iter().enumerate().map(|(id, &ends)| link(id, ends)).collect()
}

fn note(with: Links) -> String {
    let entities =
        WORDS.iter().enumerate().map(|(id, (kind, begin, end))| entity(id, kind, &format!("{begin},{end}"), ""));
    entities.collect::<String>() + &links(with)
}

fn json_note(id: &str, with: Links) -> Value {
    let entities = WORDS
        .iter()
        .enumerate()
        .map(|(id, (kind, begin, end))| json!({"id": format!("e{id}"), "type": kind, "spans": [[begin, end]]}));
    let relations = with.iter().enumerate().map(|(id, (source, label, target))| {
        let [source, target] = [source, target].map(|end| format!("e{end}"));
        json!({"id": format!("r{id}"), "type": "TLINK", "label": label, "source": source, "target": target})
    });
    json!({"id": id, "text": TEXT, "entities": entities.collect::<Value>(), "relations": relations.collect::<Value>()})
}

/// A folder with one note in `gold` and in `out`.
struct Work(TempDir);

struct Printed {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Work {
    fn new() -> Self {
        let work = Self(tempfile::tempdir().unwrap());
        work.save("gold", "n1", "gold", &note(CHAIN));
        work.save("out", "n1", "system", &note(SHORTCUT));
        work.write("gold/n1/n1", TEXT);
        work
    }

    fn save(&self, side: &str, document: &str, annotator: &str, annotations: &str) {
        save(&self.0.path().join(side), document, annotator, annotations);
    }

    fn write(&self, path: &str, contents: impl ToString) {
        fs::write(self.0.path().join(path), contents.to_string()).unwrap();
    }

    fn run(&self, flags: &str) -> Printed {
        let output = tlink().current_dir(self.0.path()).arg("evaluate").args(flags.split(' ')).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Printed { code: output.status.code(), out, err }
    }

    fn json(&self, flags: &str) -> Value {
        let printed = self.run(&format!("--json {flags}"));
        assert_eq!(printed.code, Some(0), "{}", printed.err);
        serde_json::from_str(&printed.out).unwrap()
    }

    #[track_caller]
    fn refuses(&self, flags: &str, code: i32, reason: &str) {
        let printed = self.run(flags);
        assert_eq!((printed.code, printed.out.as_str()), (Some(code), ""), "{}", printed.err);
        assert!(printed.err.contains(reason), "{}", printed.err);
    }
}

fn counts(row: &Value) -> [u64; 4] {
    ["reference", "predicted", "precision_correct", "recall_correct"].map(|name| row[name].as_u64().unwrap())
}

#[test]
fn prints_the_table_of_anaforatools() {
    let printed = Work::new().run(&format!("-r gold -p out {CLOSURE}"));
    let header = format!("{:40}\t ref \tpred \tcorr \t  P  \t  R  \t F1  \n", "");
    let row = format!("{:40}\t2    \t3    \t(2, 1)\t0.667\t0.500\t0.571\n", "TLINK:Type:CONTAINS");
    assert_eq!((printed.out, printed.err), (header + &row, String::new()));
}

#[test]
fn either_side_may_be_in_another_format() {
    let work = Work::new();
    work.write("gold.jsonl", json_note("n1", CHAIN));
    work.write("out.jsonl", json_note("n1", SHORTCUT));
    let expected = work.json("-r gold -p out");
    assert_eq!(counts(&expected["scores"][0]), [7, 7, 5, 5]);
    for sides in ["-r gold.jsonl -p out", "-r gold -p out.jsonl", "-r gold.jsonl -p out.jsonl"] {
        assert_eq!(work.json(sides), expected, "{sides}");
    }
}

#[test]
fn a_folder_may_mix_formats() {
    let work = Work::new();
    work.write("gold/more.jsonl", json_note("n2", CHAIN));
    work.save("out", "n2", "system", &note(SHORTCUT));
    work.write("out/copy.jsonl", json_note("n1", CHAIN));
    assert_eq!(counts(&work.json("-r gold -p out")["scores"][0]), [14, 14, 10, 10]);
    assert!(work.run("-r gold -p out").err.contains("copy.jsonl: \"n1\" is not scored"));
    assert_eq!(counts(&work.json("-r gold -p out --from anafora")["scores"][0]), [7, 7, 5, 5]);
}

#[test]
fn a_mixed_folder_is_read_whole_or_refused() {
    for (root, format) in [("gold", "anafora"), ("lines", "jsonl")] {
        let work = Work::new();
        fs::create_dir(work.0.path().join("lines")).unwrap();
        work.write("lines/n1.jsonl", json_note("n1", CHAIN));
        work.write(&format!("{root}/n2.json"), json_note("n2", CHAIN));
        work.write(&format!("{root}/a.pdf"), "%PDF");
        work.write(&format!("{root}/b.docx"), "PK");
        fs::create_dir(work.0.path().join(root).join("n3")).unwrap();
        work.write(&format!("{root}/n3/n3"), TEXT);
        let flags = format!("-r {root} -p out");
        assert_eq!(counts(&work.json(&flags)["scores"][0]), [14, 7, 5, 5], "{root}");
        let warnings = work.run(&flags).err;
        for file in ["a.pdf", "b.docx", "n3"] {
            assert!(warnings.contains(&format!("{file}: not scored")), "{warnings}");
        }

        // Each file sorts before the last, so it is the one that is named.
        for (file, contents) in [("z.txt", TEXT), ("y.csv", "id,text\nn4,Fever.\n"), ("c.csv", "id,age\nn1,50\n")] {
            work.write(&format!("{root}/{file}"), contents);
            work.refuses(&flags, 1, &format!("{file}: it has no annotations"));
            work.refuses(&format!("{flags} --by-label"), 1, "--from FORMAT");
        }
        assert_eq!(work.run(&format!("-r {root} -p {root} --from {format}")).code, Some(0));
    }
}

#[test]
fn ignored_regions_count_on_neither_side() {
    let work = Work::new();
    let mut gold = json_note("n1", CHAIN);
    gold["ignored"] = json!([[26, 43]]);
    work.write("gold.jsonl", gold);
    assert_eq!(counts(&work.json(&format!("-r gold.jsonl -p out {CLOSURE}"))["scores"][0]), [2, 2, 2, 1]);
    assert_eq!(
        counts(&work.json(&format!("-r gold.jsonl -p out {CLOSURE} --by-label"))["systems"][0]["micro"]),
        [2, 2, 2, 1]
    );
}

#[test]
fn ignored_regions_count_on_neither_side_in_anafora_files() {
    let work = Work::new();
    let xml = format!("<data><info><ignored>26,43</ignored></info><annotations>{}</annotations></data>", note(CHAIN));
    work.write("gold/n1/n1.Temporal.gold.completed.xml", xml);
    assert_eq!(counts(&work.json(&format!("-r gold -p out {CLOSURE}"))["scores"][0]), [2, 2, 2, 1]);
}

#[test]
fn our_output_matches_its_source_or_a_warning_gives_the_flag() {
    // The text as it is saved, the offsets of its three words, and the flag that the default table needs.
    for (text, begins, flag) in [
        ("a\npain\nrash\nitch\nmore", [3, 9, 15], ""),
        ("a\r\npain\r\nrash\r\nitch", [2, 7, 12], ""),
        ("😀 pain rash itch more", [3, 8, 13], "--offsets utf16"),
        ("😀\npain\nrash\nitch\nmore", [4, 10, 16], "--offsets utf16,crlf"),
    ] {
        let work = Work::new();
        let events = (0..).zip(begins).map(|(id, begin)| entity(id, "EVENT", &format!("{begin},{}", begin + 4), ""));
        work.save("gold", "n1", "gold", &(events.collect::<String>() + &link(0, (0, "CONTAINS", 2))));
        work.write("gold/n1/n1", text);
        let convert = |flags: &str| {
            tlink().current_dir(work.0.path()).args(["convert", "gold"]).args(flags.split(' ')).assert().success()
        };
        convert("--to anafora -o points");
        convert("--to jsonl -o points.jsonl");
        convert("--to anafora -o units --write-utf16");
        for out in ["points", "points.jsonl"] {
            let flags = format!("-r gold -p {out}");
            let advice = work.run(&flags).err;
            assert_eq!(advice.trim_end().rsplit("give ").next(), Some(flag), "{text:?}");
            assert_eq!(counts(&work.json(format!("{flags} {flag}").trim_end())["scores"][0]), [4; 4], "{text:?}");
            assert_eq!(counts(&work.json(&format!("{flags} --by-label"))["systems"][0]["micro"]), [1; 4]);
        }
        assert_eq!(counts(&work.json("-r gold -p units")["scores"][0]), [4; 4]);
        let flag = "--offsets-of-predictions utf16";
        assert_eq!(work.run("-r points -p units").err.contains(flag), text.contains('😀'));
        assert_eq!(counts(&work.json(&format!("-r points -p units {flag}"))["scores"][0]), [4; 4]);
    }
}

#[test]
fn a_file_named_after_another_document_pairs_as_in_anaforatools() {
    let work = Work::new();
    let rename = |from: &str, to: &str| fs::rename(work.0.path().join(from), work.0.path().join(to)).unwrap();
    work.save("gold", "n2", "gold", &note(CHAIN));
    work.save("out", "n2", "system", &note(CHAIN));
    let flags = format!("-r gold -p out {CLOSURE}");
    rename("gold/n2/n2.Temporal.gold.completed.xml", "gold/n2/n3.Temporal.gold.completed.xml");
    assert_eq!(counts(&work.json(&flags)["scores"][0]), [4, 5, 4, 3]);
    rename("out/n2/n2.Temporal.system.completed.xml", "out/n2/n3.Temporal.system.completed.xml");
    assert_eq!(counts(&work.json(&flags)["scores"][0]), [4, 3, 2, 1]);
    assert!(work.run(&flags).err.contains("n3.Temporal.system.completed.xml: not scored"));
}

#[test]
fn documents_pair_by_name_when_the_layouts_differ() {
    let work = Work::new();
    work.save("nested/Dev", "n1", "gold", &note(CHAIN));
    assert_eq!(work.json("-r nested -p out"), work.json("-r gold -p out"));
    work.save("nested/Test", "n1", "gold", &note(CHAIN));
    work.refuses("-r nested -p out", 1, "two documents are named \"n1\"");
}

#[test]
fn a_missing_prediction_is_missed_with_a_warning() {
    let work = Work::new();
    work.save("gold", "n2", "gold", &note(CHAIN));
    let flags = format!("-r gold -p out {CLOSURE}");
    assert_eq!(counts(&work.json(&flags)["scores"][0]), [4, 3, 2, 1]);
    assert!(work.run(&flags).err.contains("no predictions for \"n2\""));
}

#[test]
fn a_changed_text_gets_a_warning() {
    let work = Work::new();
    let mut shifted = json_note("n1", CHAIN);
    shifted["text"] = json!(format!(" {TEXT}"));
    work.write("gold.jsonl", json_note("n1", CHAIN));
    work.write("out.jsonl", shifted);
    assert!(work.run("-r gold.jsonl -p out.jsonl").err.contains("is not the reference's"));
}

#[test]
fn several_files_for_a_document_stop_the_run() {
    let work = Work::new();
    work.save("gold", "n1", "maria", &note(&[]));
    work.refuses("-r gold -p out", 1, "choose one with -x");
    assert_eq!(counts(&work.json(&format!("-r gold -p out -x gold|system {CLOSURE}"))["scores"][0]), [2, 3, 2, 1]);
}

#[test]
fn links_without_entities_are_explained() {
    let work = Work::new();
    work.save("out", "n1", "system", &links(SHORTCUT));
    let mut bare = json_note("n1", SHORTCUT);
    bare["entities"] = json!([]);
    work.write("out.jsonl", bare);
    for flags in ["-p out", "-p out --by-label", "-p out.jsonl", &format!("-p out {CLOSURE}")] {
        work.refuses(&format!("-r gold {flags}"), 1, "has links but no entities");
    }
}

#[test]
fn broken_annotations_are_passed_over_with_their_line() {
    let work = Work::new();
    let broken = [link(7, (0, "CONTAINS", 99)), entity(8, "EVENT", "NaN,3", ""), link(9, (0, "CONTAINS", 8))];
    work.save("out", "n1", "system", &(note(SHORTCUT) + &broken.concat() + &link(0, (3, "CONTAINS", 0))));
    let flags = format!("-r gold -p out {CLOSURE}");
    assert_eq!(counts(&work.json(&flags)["scores"][0]), [2, 3, 2, 1]);
    let warnings = work.run(&flags).err;
    for place in ["xml:9: passed over 7@r", "xml:11: passed over 9@r", "xml:12: passed over 0@r"] {
        assert!(warnings.contains(place), "{warnings}");
    }
}

#[test]
fn a_long_chain_of_properties_does_not_overflow_the_stack() {
    let work = Work::new();
    let chain = (1..1100).map(|id| entity(id, "LINKED", "0,1", &format!("<Next>{}@e</Next>", id + 1)));
    work.save("out", "n1", "system", &chain.collect::<String>());
    let printed = work.run("-r gold -p out -i LINKED:Next");
    assert_eq!(printed.code, Some(0));
    assert!(printed.err.contains("passed over 1@e"), "{}", printed.err);
}

#[test]
fn overlap_combines_with_closure() {
    let work = Work::new();
    work.save("out", "n1", "system", &note(SHORTCUT).replace("0,6", "1,5"));
    assert_eq!(counts(&work.json(&format!("-r gold -p out {CLOSURE}"))["scores"][0]), [2, 3, 0, 0]);
    assert_eq!(counts(&work.json(&format!("-r gold -p out {CLOSURE} --overlap"))["scores"][0]), [2, 3, 2, 1]);
}

#[test]
fn only_verbose_shows_words() {
    let work = Work::new();
    let flags = "-r gold -p out -i TLINK:Type:BEFORE";
    let key = "((((19, 24),), ((26, 33),)), 'TLINK', ('Type', 'BEFORE'))";
    assert_eq!(
        work.run(&format!("{flags} --verbose")).err,
        format!("DEBUG:n1: not in predicted: \"polyp...Surgery\" {key}\"\n")
    );
    assert!(!work.run(&format!("{flags} -vv")).err.contains("polyp"));
    assert!(
        work.run(&format!("{flags} --temporal-closure --verbose")).err.contains("--temporal-closure has no effect")
    );
}

#[test]
fn annotators_are_compared_without_predictions() {
    let work = Work::new();
    work.save("gold", "n1", "maria", &note(&[(0, "CONTAINS", 1), (0, "CONTAINS", 3)]));
    let table = work.json("-r gold -i TLINK:Type:CONTAINS");
    let rows: Vec<_> =
        table["scores"].as_array().unwrap().iter().map(|row| (row["name"].as_str().unwrap(), counts(row))).collect();
    let expected = ["annotator-vs-gold:TLINK:Type:CONTAINS", "gold-vs-maria:TLINK:Type:CONTAINS"];
    assert_eq!(rows, expected.map(|name| (name, [2, 2, 1, 1])));
}

#[test]
fn scores_by_label_have_both_averages() {
    let work = Work::new();
    work.save("out", "n1", "system", &note(&[(0, "CONTAINS", 1), (3, "BEFORE", 2)]));
    let system = &work.json("-r gold -p out --undirected BEFORE")["systems"][0];
    assert_eq!(counts(&system["micro"]), [3, 2, 2, 2]);
    assert_eq!(system["macro"]["recall"], 0.75);
    let table = work.run("-r gold -p out --by-label").out.replace(' ', "");
    let rows = [
        "label\tref\tpred\tcorr\tP\tR\tF1",
        "BEFORE\t1\t1\t0\t0.000\t0.000\t0.000",
        "CONTAINS\t2\t1\t1\t1.000\t0.500\t0.667",
        "microaverage\t3\t2\t1\t0.500\t0.333\t0.400",
        "macroaverage\t\t\t\t0.500\t0.250\t0.333",
    ];
    assert_eq!(table.lines().collect::<Vec<_>>(), rows);
    assert!(
        work.run("-r gold -p out --labels contains").err.contains("no link was scored for the labels [\"contains\"]")
    );
}

#[test]
fn subsets_significance_and_errors() {
    let work = Work::new();
    work.write("gold.jsonl", format!("{}\n{}", json_note("n1", CHAIN), json_note("n2", CHAIN)));
    work.write("out.jsonl", format!("{}\n{}", json_note("n1", SHORTCUT), json_note("n2", CHAIN)));
    work.write("train.txt", "scan scan scan scan polyp polyp");
    let flags = format!(
        "-r gold.jsonl -p out.jsonl {CLOSURE} --compare gold.jsonl --subsets --train train.txt --bands 2 \
         --errors 5 --infrequent 1 --frequent 3"
    );
    let found = work.json(&flags);
    let subsets: Vec<_> = found["systems"][0]["subsets"].as_array().unwrap().iter().map(counts).collect();
    assert_eq!(subsets, [[2, 1, 1, 1], [2, 4, 3, 2], [0, 2, 1, 0], [4, 3, 3, 3]]);
    let classes: Vec<_> =
        found["systems"][0]["errors"].as_array().unwrap().iter().map(|error| &error["classes"]).collect();
    assert_eq!(classes, [&json!(["cross-clause", "infrequent-argument"]), &json!(["frequent-argument"])]);
    assert!((found["difference"]["t_test"]["p"].as_f64().unwrap() - 0.5).abs() < 1e-9);
    assert_eq!(found["difference"]["interval"]["high"], 0.0);
    assert!(!work.run(&flags).out.contains("polyp"));
    assert!(work.run(&format!("{flags} --verbose")).out.contains("19,24 \"polyp\""));
}

#[test]
fn bad_usage_and_bad_data_are_told_apart() {
    let work = Work::new();
    work.refuses("-r gold -p out --temporal-closure", 2, "-i TLINK:Type");
    work.refuses("-r gold -p out --temporal-closure -i TLINK", 2, "such as TLINK:Type");
    work.refuses("-r gold -p out --by-label --overlap", 2, "--overlap");
    work.refuses("-r gold --by-label", 2, "give -p");
    work.refuses("-r gold -p nowhere", 1, "nowhere");
    work.refuses("-r gold -p out -x Coreference", 1, "no annotation file matches -x");
    work.save("out", "n1", "system", "<entity>");
    work.refuses("-r gold -p out", 1, "system.completed.xml:2");
}
