//! The labels, the two methods and the score.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::path::Path;

use tlink_document::{Document, Entity, Relation, Span};
use tlink_syntax::{Analysis, Lexicon, Source};
use tlink_time::dates::{Basis, Dated, Range, date_events};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A method's answer for each event of a document, with the event's place.
type Answers = Vec<(Span, Option<Range>)>;

pub fn documents(path: &Path) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for parsed in tlink_formats::read(path, &Default::default())? {
        let mut document = parsed?.document;
        tlink_time::resolve(&mut document, Default::default());
        documents.push(document);
    }
    Ok(documents)
}

pub fn strip_properties(documents: &mut [Document]) {
    let entities = documents.iter_mut().flat_map(|document| &mut document.entities);
    entities.for_each(|entity| entity.properties.retain(|name, _| name != "DocTimeRel"));
}

/// By note, each event's place and true date: its start, or else when it was going on, or else its end.
pub struct Labels(BTreeMap<String, Answers>);

impl Labels {
    pub fn read(path: &Path) -> Result<Self> {
        let mut notes: BTreeMap<String, Answers> = BTreeMap::new();
        for row in csv::Reader::from_path(path)?.deserialize() {
            let (note, from, to, _, start, going_on, end): (String, usize, usize, String, String, String, String) =
                row?;
            let truth = [start, going_on, end].iter().find(|cell| !cell.is_empty()).map(|cell| cell.parse());
            notes.entry(note).or_default().push((Span::new(from, to), truth.transpose()?));
        }
        Ok(Self(notes))
    }

    /// A labelled event takes the answer for the first event that overlaps it, and is undated if there is none.
    pub fn score(&self, documents: &[Document], method: fn(&Document) -> Answers) -> Result<Score> {
        let mut score = Score::default();
        for (note, events) in &self.0 {
            let document = documents.iter().find(|document| document.id == *note);
            let answers = method(document.ok_or_else(|| format!("no document has the labelled id {note}"))?);
            for (span, truth) in events {
                let answer = answers.iter().find(|(place, _)| place.overlaps(*span)).and_then(|(_, range)| *range);
                score.events += 1;
                if let Some((first, last)) = answer.filter(|range| range.estimate().is_some()).and_then(Range::days) {
                    score.dated += 1;
                    score.right +=
                        usize::from(truth.and_then(Range::days).is_some_and(|(a, b)| a <= first && last <= b));
                }
            }
        }
        Ok(score)
    }
}

#[derive(Debug, Default)]
pub struct Score {
    pub events: usize,
    pub dated: usize,
    pub right: usize,
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let share = |part: usize, whole: usize| {
            format!("{:.1}% ({part} of {whole})", 100.0 * part as f64 / whole.max(1) as f64)
        };
        write!(f, "{} | {}", share(self.dated, self.events), share(self.right, self.dated))
    }
}

pub fn propagated(document: &Document) -> Answers {
    let events = date_events(document);
    events.iter().filter_map(|dated| Some((document.entities[dated.entity].extent()?, dated.when()))).collect()
}

/// The same without the dates that the story carries from another sentence.
pub fn stated(document: &Document) -> Answers {
    let when = |dated: &Dated| dated.when().filter(|_| dated.firmest().shown_basis() != Basis::Story);
    date_events(document)
        .iter()
        .filter_map(|dated| Some((document.entities[dated.entity].extent()?, when(dated))))
        .collect()
}

pub fn nearest(document: &Document) -> Answers {
    let source = Source::new(&document.text);
    let analysis = Analysis::new(&source, Lexicon::english());
    let sentence = |span: Span| analysis.sentence_of(analysis.words_in(span).start);
    let (events, others): (Vec<_>, Vec<_>) = document.entities.iter().partition(|entity| entity.kind == "EVENT");
    let dates: Vec<(Span, Range)> =
        others.iter().filter_map(|time| Some((time.extent()?, range_of(time, document)?))).collect();
    let answer = |event: Span| {
        let beside = dates.iter().filter(|(time, _)| sentence(*time) == sentence(event));
        let gap = |time: Span| time.begin.saturating_sub(event.end) + event.begin.saturating_sub(time.end);
        beside.min_by_key(|(time, _)| gap(*time)).map(|(_, range)| *range)
    };
    events.iter().filter_map(|event| event.extent()).map(|event| (event, answer(event))).collect()
}

/// The dates that a time covers, read exactly as the other method reads them: as those of an event inside it.
fn range_of(time: &Entity, document: &Document) -> Option<Range> {
    let mut alone = Document::new("", "");
    alone.date = tlink_time::note_date(document).map(|day| day.to_string());
    alone.entities = vec![time.clone(), Entity::new("", "EVENT", [])];
    alone.relations = vec![Relation::new("link", "TLINK", "CONTAINS", &time.id, "")];
    date_events(&alone)[0].when()
}
