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
        trained(self.reproduce(arguments))
    }

    /// The message of a command that must fail.
    fn refusal(&self, arguments: &str) -> String {
        String::from_utf8_lossy(&self.reproduce(arguments).failure().get_output().stderr).into()
    }

    fn printed(&self, arguments: &str) -> String {
        String::from_utf8_lossy(&self.reproduce(arguments).success().get_output().stdout).into()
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

fn trained(command: Assert) -> usize {
    String::from_utf8_lossy(&command.success().get_output().stderr).matches(", run ").count()
}

fn sections(results: &Results) -> String {
    Vec::from_iter(results.sections.iter().map(|section| section.id.as_str())).join(" ")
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
fn nothing_that_other_source_code_made_is_used() {
    let (study, own) = (Study::temporal(), format!("out/saved/{}", env!("TLINK_SOURCE")));
    study.run("--only rc-sg");
    assert!(study.path(&own).join("embeddings").exists());
    fs::rename(study.path(&own), study.path("out/saved/0123456789ab")).unwrap();
    assert!(study.refusal("--report-only").contains("source has changed"));
    assert_eq!(study.run("--only rc-sg"), 1);
    assert!(study.path(&own).join("embeddings").exists());
}

#[test]
fn a_report_of_no_runs_is_refused_and_says_why() {
    let study = Study::temporal();
    assert!(study.refusal("--report-only").contains("has no finished run") && !study.path("out").exists());
    study.run("--only rc-sg");
    let report = study.read("out/report.html");
    for other in ["--set dropout.input=0.1", "--only rc-random", "--develop"] {
        assert!(study.refusal(&format!("--report-only {other}")).contains("--only rc-sg"), "{other}");
    }
    assert_eq!(study.read("out/report.html"), report);
    study.assert_files_score_as_reported();
    assert_eq!((study.run("--report-only"), study.read("out/report.html")), (0, report));
}

#[test]
fn a_report_does_not_lose_a_recipe_or_a_seed_whose_flag_is_not_repeated() {
    let study = Study::temporal();
    fs::write(study.path("mine.toml"), "extends = 'rc-random'\ndropout.input = 0.1").unwrap();
    study.run("--only rc-random --only mine.toml --seeds 2");
    let report = study.read("out/report.html");
    assert!(study.refusal("--report-only --seeds 2").contains("would drop mine, seed 1"));
    assert!(study.refusal("--report-only --only mine.toml").contains("would drop rc-random, seed 2"));
    assert_eq!((study.run("--report-only --only mine.toml --seeds 2"), study.read("out/report.html")), (0, report));
}

#[test]
fn the_best_is_tested_against_the_next_and_a_users_recipe_too() {
    let study = Study::temporal();
    fs::write(study.path("mine.toml"), "extends = 'rc-random'\ndropout.input = 0.1").unwrap();
    let printed = study.printed("--only rc-random --only rc-sg-fixed --only mine.toml --seeds 2");
    let mut results = study.results();
    results.recipes.sort_by(|a, b| b.mean.f1.total_cmp(&a.mean.f1));
    let (best, next, first) = (&results.recipes[0].recipe, &results.recipes[1].recipe, &results.comparisons[0]);
    assert_eq!((&first.recipe, &first.baseline), (best, next));
    assert!(results.comparisons.iter().any(|pair| pair.recipe == "mine" || pair.baseline == "mine"));
    assert!(printed.starts_with(&results.summary) && results.summary.contains(&format!("is that of “{best}”")));
    assert!(results.summary.contains("over 2 seeds"));
}

#[test]
fn a_runs_command_and_its_recipe_each_repeat_it() {
    let study = Study::temporal();
    study.run("--only rc-sg --seeds 2 --threads 1");
    let results = study.results();
    let run = &results.runs[1];
    assert!(run.checksums.iter().all(|(_, own)| results.checksums.values().any(|checksum| checksum == own)));
    assert_eq!((&run.data_checksum, run.seed), (&results.checksums["train"], 2));
    assert!(tlink::Model::load(study.path("out/rc-sg/seed-2/model")).unwrap().card().contains(&run.data_checksum));

    assert!(run.command.contains("--threads 1"));
    assert_eq!(trained(study.xtask().args(&shlex::split(&run.command).unwrap()[2..]).assert()), 2);
    let again: Results = serde_json::from_str(&study.read("runs/sample-again/results.json")).unwrap();
    assert_eq!(again.recipes, results.recipes);

    fs::write(study.path("rc-sg.toml"), &run.recipe_toml).unwrap();
    let copy = "reproduce --data data --out copy --threads 1 --only rc-sg.toml";
    assert_eq!(trained(study.xtask().args(copy.split(' ')).assert()), 1);
    let copy: Results = serde_json::from_str(&study.read("copy/results.json")).unwrap();
    assert_eq!((&*copy.recipes[0].recipe, &copy.recipes[0].seeds[..]), ("rc-sg-copy", &results.recipes[0].seeds[1..]));
}

#[test]
fn a_readers_verdicts_are_counted_and_kept() {
    let study = Study::temporal();
    study.run("--only rc-sg");
    let sheet = study.read("out/errors.csv");
    let mut rows = Vec::from_iter(csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap));
    let mut saved = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
    saved.write_record(sheet.lines().next().unwrap().split(',')).unwrap();
    rows.reverse();
    for (place, row) in rows.iter().enumerate() {
        let verdict = if place == 0 { "Gold" } else { "model" };
        saved.write_record(row.iter().take(9).chain([verdict, ""])).unwrap();
    }
    let saved = String::from_utf8(saved.into_inner().unwrap()).unwrap();
    fs::write(study.path("out/errors.csv"), &saved).unwrap();

    assert!(study.printed("--report-only").contains("A reader's verdicts"));
    let errors = study.results().sections.into_iter().find(|section| section.id == "errors").unwrap();
    let counts = Vec::from_iter(errors.tables[1].rows[0].cells.iter().map(|cell| cell.value.unwrap() as usize));
    assert_eq!(counts, [1, rows.len() - 1, 0, 0, rows.len()]);
    assert_eq!((study.read("out/errors.csv"), study.path("out/errors.new.csv").exists()), (saved, false));

    fs::write(study.path("out/errors.csv"), study.read("out/errors.csv").replace("CONTAINS", "BEFORE")).unwrap();
    let changed = study.reproduce("--report-only").success();
    assert!(String::from_utf8_lossy(&changed.get_output().stderr).contains("not counted"));
}

#[test]
fn recipes_are_developed_without_the_test_set_by_processes_that_share_the_runs() {
    let (study, arguments) = (Study::temporal(), "--develop --only rc-random --only rc-sg --seeds 2");
    let counts = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| study.run(arguments))).map(|process| process.join().unwrap())
    });
    assert_eq!(counts[0] + counts[1], 2 * 2 * 2);
    let results = study.results();
    assert_eq!((sections(&results).as_str(), results.recipes.len(), results.runs.len()), ("develop", 0, 8));
    assert!(results.runs.iter().flat_map(|run| &run.checksums).all(|own| own.1 != results.checksums["test"]));
    assert!(results.summary.contains("development data") && !study.path("out/gold").exists());
}

#[test]
fn the_authors_settings_are_set_against_the_papers() {
    let study = Study::temporal();
    let printed = study.printed("--compare-settings --seeds 2");
    for text in ["reversed window", "all of these", "± SD", "F1 less the paper's", "95% interval"] {
        assert!(printed.contains(text), "{text}");
    }
    let results = study.results();
    assert_eq!((sections(&results).as_str(), results.recipes.len()), ("authors-settings", 0));
    let rows = &results.sections[0].tables[0].rows;
    let [paper, reversed] = [0, 1].map(|row| rows[row].cells[2].value.unwrap());
    assert_eq!((rows.len(), rows[1].cells[3].value), (13, Some(reversed - paper)));
}

#[test]
fn the_study_fills_every_section_and_names_its_runs() {
    let study = Study::temporal();
    study.run("--study --only rc-sg");
    let results = study.results();
    assert_eq!(
        sections(&results),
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
