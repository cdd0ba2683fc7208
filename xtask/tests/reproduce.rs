//! `cargo xtask reproduce` from end to end, with models too small to learn anything.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use tempfile::TempDir;
use tlink::eval::Counts;
use tlink::formats::{Format, WriteOptions, Writer};
use tlink::{Document, Entity, Recipe, Relation, Span};
use tlink_report::Results;

const TINY: &str = "schedule.max_epochs=1 encoder.units=4 encoder.filters=4 input.word_width=4 input.tag_width=0";

/// A folder with a corpus in `data`, and room for `out`.
struct Study(TempDir);

impl Study {
    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn new(format: Format, parts: &[(&str, usize)], entity: &str, (kind, label): (&str, &str)) -> Self {
        let study = Self::empty();
        fs::create_dir(study.path("data")).unwrap();
        for &(part, notes) in parts {
            let mut writer = Writer::create(study.path("data").join(part), format, &WriteOptions::default()).unwrap();
            for number in 0..notes {
                let mut note = Document::new(format!("{part}{number}"), "Zygoma surgery with bleeding, then fever.");
                let spans = [("T1", 7, 14), ("T2", 20, 28), ("T3", 35, 40)];
                note.entities = spans.map(|(id, begin, end)| Entity::new(id, entity, [Span::new(begin, end)])).into();
                note.relations.push(Relation::new("R1", kind, label, "T1", ["T2", "T3"][number % 2]));
                writer.write(&note).unwrap();
            }
            writer.finish().unwrap();
        }
        study
    }

    fn temporal() -> Self {
        Self::new(Format::Anafora, &[("train", 6), ("test", 4)], "EVENT", ("TLINK", "CONTAINS"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn xtask(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        command.current_dir(self.0.path());
        command
    }

    fn reproduce(&self, arguments: &str) -> Assert {
        let settings = TINY.split(' ').flat_map(|setting| ["--set", setting]);
        let mut command = self.xtask();
        command.args(["reproduce", "--data", "data", "--out", "out"]).args(settings).args(arguments.split(' ')).assert()
    }

    /// Says how many runs were trained.
    fn run(&self, arguments: &str) -> usize {
        String::from_utf8_lossy(&self.reproduce(arguments).success().get_output().stderr).matches(", run ").count()
    }

    fn results(&self) -> Results {
        serde_json::from_str(&self.read("out/results.json")).unwrap()
    }

    /// The files that the last run left must give the scores that it reported.
    fn assert_files_score_as_reported(&self) {
        let (gold, results) = (tlink::read(self.path("out/gold")).unwrap(), self.results());
        assert!(!results.recipes.is_empty());
        for (recipe, seed) in results.recipes.iter().flat_map(|row| row.seeds.iter().map(|seed| (&row.recipe, seed))) {
            let folder = self.path(&format!("out/{recipe}/seed-{}", seed.seed));
            let measure = tlink::train::measure(&Recipe::load(recipe).unwrap());
            let predictions = tlink::read(folder.join("predictions")).unwrap();
            let counts: Counts = gold.iter().zip(&predictions).map(|(a, b)| measure.score(a, b).total()).sum();
            assert_eq!((predictions.len(), counts.f1()), (gold.len(), seed.scores.f1));
            assert_eq!(tlink::Model::load(folder.join("model")).unwrap().recipe().seed, seed.seed);
        }
    }
}

#[test]
fn runs_are_reported_and_reused_until_something_changes() {
    let study = Study::temporal();
    assert_eq!(study.run("--only rc-sg --seeds 2"), 2);
    assert_eq!(study.run("--only rc-sg --only rc-sg-fixed --seeds 2"), 2);
    let results = study.results();
    assert_eq!((results.recipes.len(), results.comparisons.len(), results.runs.len()), (2, 1, 4));
    study.assert_files_score_as_reported();
    assert!(study.read("out/errors.html").contains("Zygoma") && study.read("out/errors.csv").contains("Zygoma"));
    assert!(!(study.read("out/report.html") + &study.read("out/results.json")).to_lowercase().contains("zygoma"));

    assert_eq!(study.run("--only rc-sg --seeds 2"), 0);
    assert_eq!(study.results(), results);

    fs::write(study.path("out/errors.csv"), "a reader's verdicts").unwrap();
    fs::remove_dir_all(study.path("data/train/train0")).unwrap();
    assert_eq!(study.run("--only rc-sg"), 1);
    assert!(!study.path("out/rc-sg-fixed/seed-1").exists());
    assert_eq!(study.read("out/errors.csv"), "a reader's verdicts");
}

#[test]
fn the_study_fills_every_section_and_names_its_runs() {
    let study = Study::temporal();
    study.run("--study --only rc-sg");
    let results = study.results();
    let sections = Vec::from_iter(results.sections.iter().map(|section| section.id.as_str())).join(" ");
    assert_eq!(
        sections,
        "types costs test-subsets development lambda encoders sizes search precision-recall calibration learning errors \
         candidates"
    );
    let rows = results.sections.iter().flat_map(|section| &section.tables).flat_map(|table| &table.rows);
    let mut named = rows.flat_map(|row| &row.cells).flat_map(|cell| &cell.runs);
    assert!(named.all(|id| results.runs.iter().any(|run| run.id == *id)));
}

#[test]
fn scienceie_is_scored_by_label_beside_the_paper() {
    let parts = [("train", 4), ("dev", 2), ("test", 2)];
    let study = Study::new(Format::Brat, &parts, "Process", (Relation::PLAIN, "Hyponym-of"));
    study.run("scienceie --seeds 1 --study");
    study.assert_files_score_as_reported();
    let results = study.results();
    let hyponyms = &results.recipes[1].labels[0];
    assert_eq!((hyponyms.support, hyponyms.published.as_ref().unwrap().f1), (Some(2), Some(0.13)));
    assert!(results.sections.iter().any(|section| section.id == "steps"));
    assert!(study.path("out/labda/seed-1/predictions/test0.ann").exists());
}

#[test]
fn a_users_own_files_are_not_replaced() {
    let study = Study::temporal();
    fs::create_dir_all(study.path("out/gold/mine")).unwrap();
    study.reproduce("--only rc-sg").failure();
    assert!(study.path("out/gold/mine").exists() && !study.path("out/saved").exists());
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn thymes_annotations_run_over_made_up_text() {
    let (study, data) = (Study::empty(), std::env::var_os("TLINK_DATA").expect("TLINK_DATA is set"));
    for note in ["ID004_clinic_010", "ID004_path_011", "ID012_clinic_034"] {
        let copy = study.path("real/Dev").join(note);
        fs::create_dir_all(&copy).unwrap();
        for file in Path::new(&data).join("thyme-annotations/Dev").join(note).read_dir().unwrap().flatten() {
            fs::copy(file.path(), copy.join(file.file_name())).unwrap();
        }
    }
    study
        .xtask()
        .args("synthetic-thyme --data real --out data --copies 1 --csv-megabytes 1".split(' '))
        .assert()
        .success();
    study.run("thyme --mimic data/NOTEEVENTS.csv --seeds 1 --only rc-sg --set skip_gram.pretrain_epochs=1");
    study.assert_files_score_as_reported();
    assert_eq!(tlink::read(study.path("out/gold")).unwrap().len(), 2);
    assert!(study.results().checksums.contains_key("unlabelled"));
}
