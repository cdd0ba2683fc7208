//! Scores links by label, with subsets, significance and a sample of errors.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tlink_document::Document;
use tlink_eval::anafora::Side;
use tlink_eval::{
    Bootstrap, Counts, ErrorRules, Frequencies, Judgement, Link, Measure, Scorer, Scores, Wording, is_temporal,
    paired_t_test, sample,
};
use tlink_formats::ReadOptions;

use super::corpus::{self, Contents, Entry};
use super::findings::{Difference, End, Findings, Mistake, System, strict_row};
use super::rows::Row;
use super::{Options, offsets};
use crate::{Error, Result};

/// What to find out about links by their labels. Asking for any of it replaces anaforatools' table.
#[derive(Clone, Debug)]
pub struct Study {
    /// Give a row for each label of link, with micro and macro averages, even if nothing else is asked for.
    pub by_label: bool,
    /// When a link counts as right. The default is the exact scorer.
    pub scorer: Option<Scorer>,
    /// Score only these labels.
    pub labels: Vec<String>,
    /// Labels that have no direction.
    pub undirected: Vec<String>,
    /// Also score event-event and time-event links and, with `train`, bands of argument frequency.
    pub subsets: bool,
    /// The types of entity that are events.
    pub event_types: Vec<String>,
    /// The types of entity that are times.
    pub time_types: Vec<String>,
    /// The training text in which to count words.
    pub train: Vec<PathBuf>,
    /// The frequencies at which one band ends and the next begins.
    pub bands: Vec<u32>,
    /// Other predictions to test the first against.
    pub compare: Option<PathBuf>,
    /// Give a 95% bootstrap interval for F1.
    pub interval: bool,
    /// Draw this many false positives and false negatives, and sort them into classes. It needs `train`.
    pub errors: Option<usize>,
    /// An argument is infrequent if it occurs less often than this in the training text.
    pub infrequent: u32,
    /// An argument is frequent if it occurs more often than this.
    pub frequent: u32,
    /// The seed of the bootstrap and of the draw of errors.
    pub seed: u64,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            by_label: false,
            scorer: None,
            labels: Vec::new(),
            undirected: Vec::new(),
            subsets: false,
            event_types: vec!["EVENT".into()],
            time_types: vec!["TIMEX3".into(), "SECTIONTIME".into(), "DOCTIME".into()],
            train: Vec::new(),
            bands: vec![100, 500],
            compare: None,
            interval: false,
            errors: None,
            infrequent: 10,
            frequent: 250,
            seed: 0,
        }
    }
}

impl Study {
    pub(super) fn is_wanted(&self) -> bool {
        (self.by_label || self.subsets || self.interval)
            || (self.scorer.is_some() || self.compare.is_some() || self.errors.is_some())
            || !(self.labels.is_empty() && self.undirected.is_empty() && self.train.is_empty())
    }
}

pub fn run(options: &Options, reading: &ReadOptions) -> Result<Findings> {
    let study = &options.study;
    let measure = measure(options)?;
    let Some(predicted) = &options.predicted else {
        return Err(Error::usage("scores by label need predictions: give -p"));
    };
    if !study.train.is_empty() && !study.subsets && study.errors.is_none() {
        return Err(Error::usage("--train is used only by --subsets and --errors"));
    }
    if !study.bands.is_sorted_by(|a, b| a < b) {
        return Err(Error::usage("--bands must rise, as in 100,500"));
    }
    let entries = corpus::open(&options.reference, Side::Reference, reading)?;
    let reference = entries.iter().map(|entry| entry.document(Side::Reference)).collect::<Result<Vec<_>>>()?;
    let wordings = wordings(&study.train, &reference, reading)?;
    let scoring = Scoring { options, reading, measure, entries: &entries, reference, wordings };

    let (first, counts) = scoring.system(predicted)?;
    let (mut systems, mut difference) = (vec![first], None);
    if let Some(other) = &study.compare {
        let (second, other_counts) = scoring.system(other)?;
        systems.push(second);
        let pairs: Vec<_> = counts.into_iter().zip(other_counts).collect();
        let interval = Bootstrap::new(study.seed).difference(&pairs);
        difference = Some(Difference { interval, t_test: paired_t_test(&pairs) });
    }
    Ok(Findings { measure: scoring.measure, systems, difference })
}

/// Reads the links to score from anaforatools' flags and our own.
fn measure(options: &Options) -> Result<Measure> {
    let study = &options.study;
    let refuse = |message: &str| Err(Error::usage(message));
    if options.overlap || !options.exclude.is_empty() {
        return refuse("scores by label do not take --overlap or --exclude");
    }
    if options.verbose && study.errors.is_none() {
        return refuse("with scores by label, --verbose shows the words of the links that --errors draws: give both");
    }
    let mut measure = Measure::new(match (study.scorer, options.closure) {
        (None | Some(Scorer::Closure), true) => Scorer::Closure,
        (Some(_), true) => return refuse("--temporal-closure and --scorer name different scorers"),
        (scorer, false) => scorer.unwrap_or_default(),
    });
    if measure.scorer != Scorer::Exact && !study.undirected.is_empty() {
        return refuse("--undirected is for the exact scorer: the others know which labels have a direction");
    }
    measure.undirected.clone_from(&study.undirected);
    let mut all_labels = false;
    for expression in &options.include {
        let (kind, label) = match expression.splitn(3, ':').collect::<Vec<_>>()[..] {
            [kind] | [kind, "Type"] | [kind, "Type", "*"] => (kind, None),
            [kind, "Type", label] => (kind, Some(label)),
            _ => return refuse("with scores by label, -i takes TYPE or TYPE:Type:LABEL, as in TLINK:Type:CONTAINS"),
        };
        if *measure.kind.get_or_insert_with(|| kind.into()) != kind {
            return refuse("with scores by label, -i takes one type of link");
        }
        all_labels |= label.is_none();
        measure.labels.extend(label.map(String::from));
    }
    measure.kind.take_if(|kind| kind == "*");
    if all_labels {
        measure.labels.clear();
    }
    measure.labels.extend_from_slice(&study.labels);
    match measure.labels.iter().find(|label| measure.scorer == Scorer::Closure && !is_temporal(label)) {
        Some(label) => refuse(&format!("{label} is not a temporal relation that closure knows")),
        None => Ok(measure),
    }
}

fn wordings(train: &[PathBuf], reference: &[Cow<Document>], reading: &ReadOptions) -> Result<Option<Vec<Wording>>> {
    if train.is_empty() {
        return Ok(None);
    }
    if let Some(document) = reference.iter().find(|document| document.text.is_empty() && !document.entities.is_empty())
    {
        let fault = "is missing, and word frequencies need it; give its folder with --text";
        return Err(Error::data(format!("the text of {:?} {fault}", document.id)));
    }
    let (mut frequencies, mut reading) = (Frequencies::default(), reading.clone());
    reading.allow_missing_text = false;
    reading.annotated_only = true;
    reading.format = None;
    for path in train {
        for parsed in crate::stream(path, &reading)? {
            frequencies.add(&parsed?.document.text);
        }
    }
    Ok(Some(reference.iter().map(|document| Wording::new(&document.text, &frequencies)).collect()))
}

/// What every set of predictions is scored against.
struct Scoring<'a> {
    options: &'a Options,
    reading: &'a ReadOptions,
    measure: Measure,
    entries: &'a [Entry],
    reference: Vec<Cow<'a, Document>>,
    wordings: Option<Vec<Wording>>,
}

impl Scoring<'_> {
    /// The findings about one set of predictions, and its counts on each document.
    fn system(&self, root: &Path) -> Result<(System, Vec<Counts>)> {
        let study = &self.options.study;
        let entries = corpus::open(root, Side::Predicted, &self.options.for_predictions(self.reading))?;
        let read = |((ours, gold), theirs): ((&Entry, &Cow<Document>), Option<&Entry>)| {
            let Some(theirs) = theirs else { return Ok(Document::default()) };
            let document = theirs.document(Side::Predicted)?;
            let contents =
                [gold.as_ref(), document.as_ref()].map(|document| Contents::Document(Cow::Borrowed(document)));
            if let Some(warning) = offsets::mismatch([ours, theirs], contents.each_ref()) {
                tracing::warn!("{warning}");
            }
            Ok(document.as_ref().clone())
        };
        let partners = corpus::pair(self.entries, &entries, root)?;
        let predicted = self.entries.iter().zip(&self.reference).zip(partners).map(read).collect::<Result<Vec<_>>>()?;
        let judged: Vec<_> = self.reference.iter().zip(&predicted).map(|(a, b)| self.measure.judge(a, b)).collect();
        let by_document: Vec<_> = judged.iter().map(Judgement::scores).collect();
        let counts: Vec<_> = by_document.iter().map(Scores::total).collect();
        let scores: Scores = by_document.into_iter().sum();
        self.warn_of_unused_labels(root, &scores, &predicted);

        let named = self.entries.iter().zip(&counts).map(|(entry, &counts)| strict_row(&entry.name, counts));
        let system = System {
            predicted: root.display().to_string(),
            labels: scores.by_label().map(|(label, counts)| strict_row(label, counts)).collect(),
            micro: strict_row("micro average", scores.total()),
            macro_average: scores.macro_average(),
            interval: (study.interval || study.compare.is_some()).then(|| Bootstrap::new(study.seed).f1(&counts)),
            subsets: study.subsets.then(|| self.subsets(&judged)),
            documents: self.options.per_document.then(|| named.collect()),
            errors: study.errors.zip(self.wordings.as_ref()).map(|(size, all)| self.mistakes(&judged, size, all)),
        };
        Ok((system, counts))
    }

    /// A misspelt label, or one that the scorer does not know, would otherwise vanish without a word.
    fn warn_of_unused_labels(&self, root: &Path, scores: &Scores, predicted: &[Document]) {
        let Measure { kind, labels, undirected, .. } = &self.measure;
        let relations =
            self.reference.iter().map(Cow::as_ref).chain(predicted).flat_map(|document| &document.relations);
        let present = relations.filter(|link| labels.is_empty() && kind.as_ref().is_none_or(|kind| *kind == link.kind));
        let expected: BTreeSet<_> = present.map(|link| &link.label).chain(labels).chain(undirected).collect();
        let unused: Vec<_> = expected.into_iter().filter(|label| scores.label(label) == Counts::default()).collect();
        if !unused.is_empty() {
            tracing::warn!("{}: no link was scored for the labels {unused:?}", root.display());
        } else if scores.total() == Counts::default() {
            tracing::warn!("{}: neither side has any link that is selected", root.display());
        }
    }

    fn subsets(&self, judged: &[Judgement]) -> Vec<Row> {
        let Study { event_types, time_types, bands, .. } = &self.options.study;
        let between = |name, kinds: &[String]| {
            strict_row(name, judged.iter().map(|judgement| judgement.between(kinds, event_types)).sum())
        };
        let mut rows = vec![between("event-event", event_types), between("time-event", time_types)];
        let Some(wordings) = &self.wordings else { return rows };
        let limits: Vec<f64> = bands.iter().copied().map(f64::from).collect();
        let by_document: Vec<_> =
            judged.iter().zip(wordings).map(|(all, words)| all.by_frequency(words, &limits)).collect();
        for (band, from) in [0].iter().chain(bands).enumerate() {
            let to = bands.get(band).map_or("+".into(), |to| format!("-{to}"));
            rows.push(strict_row(&format!("frequency {from}{to}"), by_document.iter().map(|bands| bands[band]).sum()));
        }
        rows
    }

    fn mistakes(&self, judged: &[Judgement], size: usize, wordings: &[Wording]) -> Vec<Mistake> {
        let study = &self.options.study;
        let rules = ErrorRules::new(study.infrequent.into(), study.frequent.into());
        let numbered = || judged.iter().enumerate();
        let wrong = numbered().flat_map(|(i, all)| all.false_positives().map(move |link| (i, link))).collect();
        let missed = numbered().flat_map(|(i, all)| all.false_negatives().map(move |link| (i, link))).collect();
        let kinds: [(_, Vec<(usize, Link)>); 2] = [("false-positive", wrong), ("false-negative", missed)];
        let mut mistakes = Vec::new();
        for (kind, links) in kinds {
            for group in sample(&links, size, study.seed).chunk_by(|a, b| a.0 == b.0) {
                let document = group[0].0;
                let index = self.options.verbose.then(|| self.reference[document].index());
                mistakes.extend(group.iter().map(|(_, link)| Mistake {
                    kind,
                    document: self.entries[document].name.clone(),
                    id: link.relation.id.clone(),
                    label: link.relation.label.clone(),
                    source: End::new(link.source, index.as_ref()),
                    target: End::new(link.target, index.as_ref()),
                    classes: rules.classify(link, &wordings[document]),
                }));
            }
        }
        mistakes
    }
}
