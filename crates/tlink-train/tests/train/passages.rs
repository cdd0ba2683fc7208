//! The recipes that read each note once.

use std::ops::ControlFlow;

use rand::RngExt;
use tempfile::TempDir;
use temporal_closure::{Graph, Link, Table};
use tlink_document::{Document, Relation};
use tlink_pipeline::{Device, Links, Model, Options, Recipe};
use tlink_train::{Error, Progress, StageName, Training, Unlabeled, write_tiny_encoder};

use crate::notes::{EVENTS, described, note};
use crate::{files, saved};

const CUES: [(&str, &str, bool); 6] = [
    ("during", "CONTAINS", true),
    ("with", "CONTAINS", false),
    ("before", "BEFORE", false),
    ("after", "BEFORE", true),
    ("until", "ENDS-ON", false),
    ("beside", "OVERLAP", false),
];

fn recipe(name: &str, settings: &[&str]) -> Recipe {
    let small = [
        "input.word_width=8",
        "input.min_count=1",
        "input.min_patients=1",
        "encoder.units=16",
        "encoder.pair_width=16",
        "dropout.input=0.05",
        "dropout.output=0.05",
        "dropout.words=0.02",
        "input.fixed_words=false",
        "skip_gram.pretrain_epochs=1",
        "encoder.pretrain_epochs=1",
        "schedule.batch=8",
        "schedule.rate=0.02",
        "schedule.max_epochs=20",
        "schedule.folds=0",
    ];
    let mut recipe = Recipe::load(name).unwrap();
    recipe.set_all(&[&small, settings].concat()).unwrap();
    recipe
}

/// The word between two events decides their link, and "no" negates the second.
fn corpus(gaps: &[usize]) -> Vec<Document> {
    let mut all = Vec::new();
    for (i, gap) in gaps.iter().flat_map(|gap| (0..6).map(move |i| (i, gap))) {
        let (first, second) = (EVENTS[i], EVENTS[(i + gap) % 6]);
        for (cue, label, backwards) in CUES {
            let link = if backwards { (1, label, 0) } else { (0, label, 1) };
            all.push(note(&format!("Noted {first}/EVENT {cue} {second}/EVENT ."), "TLINK", &[link]));
        }
        all.push(note(&format!("Noted {first}/EVENT and no {second}/EVENT ."), "TLINK", &[]));
        all.push(note(&format!("The {first}/EVENT started/EVENT ."), "ALINK", &[(1, "INITIATES", 0)]));
        all.push(note(&format!("Noted {first}/EVENT on 3_May/TIMEX3 ."), "TLINK", &[(1, "CONTAINS", 0)]));
    }
    for document in &mut all {
        for entity in document.entities.iter_mut().filter(|entity| entity.kind == "EVENT") {
            let negated = document.text[..entity.spans[0].begin].ends_with("no ");
            entity.properties.push("Polarity", if negated { "NEG" } else { "POS" });
        }
    }
    all
}

fn extract(model: &Model, text: &str) -> Document {
    let (mut document, mut options) = (Document::new("raw", text), Options::default());
    options.find_entities = true;
    model.annotate(&mut document, &options).unwrap();
    document
}

/// Entities and links by their spans, whatever their ids.
fn contents(document: &Document) -> Vec<String> {
    let span = |id: &str| &document.entities.iter().find(|entity| entity.id == id).unwrap().spans;
    let entities = document.entities.iter().map(|own| format!("{} {:?} {:?}", own.kind, own.spans, own.properties));
    let link =
        |link: &Relation| format!("{:?} {} {} {:?}", span(&link.source), link.kind, link.label, span(&link.target));
    entities.chain(document.relations.iter().map(link)).collect()
}

fn assert_extracts(model: &Model) {
    for expected in corpus(&[5]) {
        assert_eq!(contents(&extract(model, &expected.text)), contents(&expected), "{}", expected.text);
    }
}

fn tiny_encoder() -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let words = Vec::from_iter(EVENTS.into_iter().chain(CUES.map(|cue| cue.0)).chain(["noted", "no", "started"]));
    write_tiny_encoder(folder.path(), &words).unwrap();
    let setting = format!("encoder.model={}", folder.path().display());
    (folder, setting)
}

#[test]
fn one_pass_learns_every_type_in_both_directions_and_cross_validates() {
    let trained = Training::new(recipe("one-pass", &["schedule.folds=2"]), &corpus(&[1, 2, 3, 4])).run().unwrap();
    assert_eq!(trained.record.folds, 2);
    assert!(trained.record.validation().unwrap().counts.f1() > 0.9);
    for expected in corpus(&[5]) {
        assert_eq!(described(&trained.model.predict(&expected).unwrap()), described(&expected.relations));
    }
}

#[test]
fn foretelling_words_learns_from_the_text_and_changes_the_model() {
    let (documents, mut losses) = (corpus(&[1, 2, 3, 4]), Vec::new());
    let training = |epochs| Training::new(recipe("one-pass", &[epochs, "schedule.max_epochs=1"]), &documents);
    let pretrained = training("encoder.pretrain_epochs=8").run_with(|progress| {
        if let Progress::Epoch(StageName::NextWord, epoch) = progress {
            losses.push(epoch.loss);
        }
        ControlFlow::Continue(())
    });
    assert!(losses.len() == 8 && losses[7] < losses[0] / 2.0, "{losses:?}");
    assert!(
        crate::weights(&pretrained.unwrap()) != crate::weights(&training("encoder.pretrain_epochs=0").run().unwrap())
    );
}

#[test]
fn end_to_end_finds_entities_properties_and_links_and_teaches_them() {
    let documents = corpus(&[1, 2, 3, 4]);
    let teacher = Training::new(recipe("end-to-end", &[]), &documents).run().unwrap().model;
    assert_extracts(&teacher);
    assert!(extract(&teacher, "").entities.is_empty());
    assert_eq!(
        contents(&extract(&teacher, "Noted scan\nwith fever .")),
        contents(&extract(&teacher, "Noted scan with fever ."))
    );

    // The student's own annotations show only one kind of link, and not all the words.
    let mut unlabeled = Unlabeled::default();
    unlabeled.extend(&Vec::from_iter(documents.iter().map(|document| &document.text)));
    let student = recipe("end-to-end", &["half_precision=true", "schedule.threshold=0.5", "schedule.held_out=0"]);
    let student = Training::new(student, &documents[..2]).unlabeled(&unlabeled).teacher(&teacher).teacher(&teacher);
    let student = student.run().unwrap();
    assert_eq!(student.record.taught_documents, documents.len());
    assert_extracts(&student.model);
    let reopened = Model::load(saved(&student.model).path()).unwrap();
    assert_eq!(extract(&reopened, &documents[0].text), extract(&student.model, &documents[0].text));
}

#[test]
fn a_teacher_must_find_entities_and_have_text_to_label() {
    let (documents, mut unlabeled) = (corpus(&[1]), Unlabeled::default());
    let quick = |name| recipe(name, &["schedule.max_epochs=1"]);
    let [links, whole] =
        ["one-pass", "end-to-end"].map(|name| Training::new(quick(name), &documents).run().unwrap().model);
    let refusal = |name, teacher, unlabeled: &Unlabeled| {
        Training::new(quick(name), &documents).unlabeled(unlabeled).teacher(teacher).run().unwrap_err().to_string()
    };
    assert!(refusal("end-to-end", &whole, &unlabeled).contains("no unlabelled text"));
    unlabeled.extend(&["Noted scan ."]);
    assert!(refusal("end-to-end", &links, &unlabeled).contains("must find entities"));
    assert!(refusal("one-pass", &whole, &unlabeled).contains("student's recipe"));
}

fn fine_tunes_a_transformer(device: Device) {
    let (encoder, setting) = tiny_encoder();
    let recipe = recipe("end-to-end", &[&setting, "schedule.pretrained_rate=0.003", "schedule.rate=0.01"]);
    let model = Training::new(recipe, &corpus(&[1, 2, 3, 4])).device(device).run().unwrap().model;
    drop(encoder);
    assert_extracts(&model);
    let reopened = Model::load(saved(&model).path()).unwrap();
    assert_extracts(&reopened);
    // Far more pieces than the encoder has positions.
    assert!(extract(&reopened, &"Noted scan with fever . ".repeat(200)).entities.len() > 200);
}

#[test]
fn a_fine_tuned_transformer_opens_without_its_source() {
    fine_tunes_a_transformer(Device::Cpu);
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_fine_tunes_a_transformer() {
    fine_tunes_a_transformer(Device::Cuda(0));
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_runs_agree() {
    // The skip-gram loss runs on another thread than the relation loss, and Adam on a third.
    for name in ["rc-sg", "end-to-end"] {
        let (recipe, notes) = (recipe(name, &["skip_gram.weight=0.1", "schedule.max_epochs=6"]), corpus(&[1, 2, 3, 4]));
        let run = || crate::weights(&Training::new(recipe.clone(), &notes).device(Device::Cuda(0)).run().unwrap());
        assert!(run() == run(), "{name}");
    }
}

#[test]
fn a_recipe_can_train_its_own_teachers() {
    let (documents, mut unlabeled) = (corpus(&[1]), Unlabeled::default());
    let teachers = ["schedule.max_epochs=1", "teachers.count=2", r#"teachers.settings=["schedule.max_epochs=1"]"#];
    let training = Training::new(recipe("end-to-end", &teachers), &documents);
    assert!(training.run().unwrap_err().to_string().contains("no unlabelled text"));
    unlabeled.extend(&["Noted scan with fever .", "Noted rash ."]);
    let trained = training.unlabeled(&unlabeled).run().unwrap();
    assert_eq!(trained.record.taught_documents, 2);
    let seeds = Model::load(saved(&trained.model).path()).unwrap().recipe().teacher_recipes().unwrap();
    assert_eq!(Vec::from_iter(seeds.iter().map(|teacher| teacher.seed)), [2, 3]);
}

#[test]
fn links_never_contradict_each_other_and_every_choice_of_them_implies_the_same() {
    let model = Training::new(recipe("one-pass", &["schedule.max_epochs=2"]), &corpus(&[1, 2])).run().unwrap().model;
    let (mut generator, mut inferred, mut spared) = (tlink_model::Stream::new(7).generator(), 0, 0);
    for _ in 0..40 {
        let words = (0..generator.random_range(2..70)).map(|_| {
            format!("{}/EVENT {}", EVENTS[generator.random_range(0..6)], CUES[generator.random_range(0..6)].0)
        });
        let (document, mut options) = (note(&Vec::from_iter(words).join(" "), "TLINK", &[]), Options::default());
        options.threshold = Some([0.0, 0.05, 0.2][generator.random_range(0..3)]);
        let sets = [Links::Minimal, Links::Predicted, Links::Closure].map(|links| {
            let mut annotated = document.clone();
            options.links = links;
            model.annotate(&mut annotated, &options).unwrap();
            annotated.relations
        });
        for table in [Table::thyme(), Table::anaforatools()] {
            let number = |id: &str| id[1..].parse().unwrap();
            let link =
                |own: &Relation| Some(Link::new(number(&own.source), table.get(&own.label)?, number(&own.target)));
            let [minimal, _, all] = sets.each_ref().map(|links| Graph::from_iter(links.iter().filter_map(link)));
            assert_eq!(all.contradictions(), Vec::<Vec<usize>>::new());
            let implied = minimal.closure();
            assert!(all.links().iter().all(|link| implied.contains(link.source, link.kind, link.target)));
        }
        (spared, inferred) = (spared + sets[1].len() - sets[0].len(), inferred + sets[2].len() - sets[1].len());
    }
    assert!(spared > 0 && inferred > 0);
}

#[test]
fn a_run_stopped_in_any_stage_ends_with_the_same_bytes() {
    let (documents, mut unlabeled) = (corpus(&[1]), Unlabeled::default());
    unlabeled.extend(&Vec::from_iter(corpus(&[2]).iter().map(|document| document.text.repeat(50))));
    let recipe = recipe("end-to-end", &["schedule.max_epochs=2", "schedule.folds=2", "skip_gram.weight=0.1"]);
    let teacher = Training::new(recipe.clone(), &documents).run().unwrap().model;
    let training = Training::new(recipe, &documents).unlabeled(&unlabeled).teacher(&teacher);
    let (expected, folder) = (files(saved(&training.run().unwrap().model)), TempDir::new().unwrap());
    let training = training.checkpoints(folder.path());
    for stop in [StageName::Labelling, StageName::NextWord, StageName::Fold(2), StageName::Relations] {
        let stopped = training.run_with(|progress| match progress {
            Progress::Step { stage, .. } if stage == StageName::Labelling && stop == stage => ControlFlow::Break(()),
            Progress::Epoch(stage, _) if stage == stop => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        assert!(matches!(stopped, Err(Error::Stopped)), "{stop}");
    }
    assert!(files(saved(&training.run().unwrap().model)) == expected);
}
