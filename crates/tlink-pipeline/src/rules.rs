//! Links that a pattern in the text gives away, such as an abbreviation in brackets.

use regex::Regex;
use serde::{Deserialize, Serialize};
use tlink_candidates::{Candidate, Mention, Note};
use tlink_document::Document;

use crate::recipe::table;
use crate::{Error, Recipe, Result, Schema, Scored};

/// The most tokens between two entities that a pattern is tried on.
const MAX_GAP: usize = 8;

table! {
    /// A pattern that links two entities. The expressions ignore letter case, and see the text as tokens with one
    /// space between them and no line breaks.
    Rule {
        /// The label of the link. The rule is unused if the corpus has no such label.
        label: String = String::new(),
        /// What must match all of the text between the two entities.
        between: String = String::new(),
        /// What must match the whole token after the second. Empty for anything.
        after: String = String::new(),
        /// What may lie between the second and further entities of a list, each of which is linked too. Empty for no list.
        list: String = String::new(),
        /// At which entity the link starts.
        source: RuleSource = RuleSource::First,
        /// Whether one entity must be an abbreviation of the other.
        abbreviation: bool = false,
    }
}

/// One of the two entities of a [`Rule`], by its place in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleSource {
    /// The earlier.
    First,
    /// The later.
    Second,
}

impl Rule {
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.label.is_empty() || self.between.is_empty() {
            return Err("`label` and `between` are needed".into());
        }
        self.compile(0).map(drop).map_err(|error| error.to_string())
    }

    fn compile(&self, label: usize) -> Result<Compiled, regex::Error> {
        let whole = |pattern: &str| Regex::new(&format!("(?i)^(?:{pattern})$"));
        let optional = |pattern: &str| (!pattern.is_empty()).then(|| whole(pattern)).transpose();
        Ok(Compiled {
            label,
            between: whole(&self.between)?,
            after: optional(&self.after)?,
            list: optional(&self.list)?,
            rule: self.clone(),
        })
    }
}

#[derive(Clone, Debug)]
struct Compiled {
    label: usize,
    between: Regex,
    after: Option<Regex>,
    list: Option<Regex>,
    rule: Rule,
}

/// A recipe's rules, ready to run.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    rules: Vec<Compiled>,
    schema: Schema,
    same_type: bool,
}

impl Rules {
    pub fn new(recipe: &Recipe, schema: &Schema) -> Result<Self> {
        let label = |rule: &Rule| schema.labels.iter().position(|label| label.name.eq_ignore_ascii_case(&rule.label));
        let rules = recipe.rules.iter().filter_map(|rule| Some(rule.compile(label(rule)?)));
        let rules = rules.collect::<Result<_, _>>().map_err(|error| Error::recipe(&recipe.name, error))?;
        Ok(Self { rules, schema: schema.clone(), same_type: recipe.candidates.same_type })
    }

    /// The links that the rules give. The first rule to link a pair decides it.
    pub fn apply(&self, document: &Document, note: &Note) -> Vec<Scored> {
        let text = Text { document, note };
        let mut found: Vec<Scored> = Vec::new();
        for first in (0..note.mentions().len()).filter(|_| !self.rules.is_empty()) {
            let (followers, start) = (text.followers(first), found.len());
            for (rule, (second, gap)) in
                self.rules.iter().flat_map(|rule| followers.iter().map(move |follower| (rule, follower)))
            {
                if !rule.between.is_match(gap) || !rule.fits(text, first, *second) {
                    continue;
                }
                let next = |&last: &usize| {
                    let list = rule.list.as_ref()?;
                    text.followers(last).into_iter().find(|(_, gap)| list.is_match(gap)).map(|(next, _)| next)
                };
                for second in std::iter::successors(Some(*second), next) {
                    let forward = Candidate { source: first as u32, target: second as u32 };
                    let candidate = if rule.rule.source == RuleSource::First { forward } else { forward.reversed() };
                    let (source, target) = (text.kind(candidate.source), text.kind(candidate.target));
                    let new = found[start..]
                        .iter()
                        .all(|link| link.candidate != forward && link.candidate != forward.reversed());
                    if new
                        && (source == target || !self.same_type)
                        && self.schema.labels[rule.label].joins(source, target)
                    {
                        found.push(Scored { candidate, label: rule.label, score: 1.0 });
                    }
                }
            }
        }
        found
    }
}

impl Compiled {
    fn fits(&self, text: Text, first: usize, second: usize) -> bool {
        let [first, second] = [first, second].map(|mention| text.note.mentions()[mention]);
        let words = |mention: Mention| text.words(mention.tokens.begin, mention.tokens.end);
        self.after.as_ref().is_none_or(|after| after.is_match(&text.words(second.tokens.end, second.tokens.end + 1)))
            && (!self.rule.abbreviation
                || abbreviates(&words(second), &words(first))
                || abbreviates(&words(first), &words(second)))
    }
}

#[derive(Clone, Copy)]
struct Text<'a> {
    document: &'a Document,
    note: &'a Note,
}

impl<'a> Text<'a> {
    fn kind(self, mention: u32) -> &'a str {
        &self.note.entity(self.document, mention).kind
    }

    fn words(self, begin: usize, end: usize) -> String {
        let tokens = self.note.tokens();
        let words = tokens[begin..end.min(tokens.len())].iter().map(|token| token.text(&self.document.text));
        words.filter(|word| !word.trim().is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// The mentions that start soon after this one ends, each with the text in between.
    fn followers(self, mention: usize) -> Vec<(usize, String)> {
        let mentions = self.note.mentions();
        let end = mentions[mention].tokens.end;
        let following = mentions.iter().enumerate().skip(mentions.partition_point(|other| other.tokens.begin < end));
        let near = following.take_while(|(_, other)| other.tokens.begin <= end + MAX_GAP);
        near.map(|(index, other)| (index, self.words(end, other.tokens.begin))).collect()
    }
}

/// Whether the letters of `short` occur in `long`, in order: most of them if the two start alike, and otherwise nearly all.
fn abbreviates(short: &str, long: &str) -> bool {
    let letters = |text: &str| Vec::from_iter(text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase));
    let (wanted, given) = (letters(short), letters(long));
    if !(1..=12).contains(&wanted.len()) || 2 * wanted.len() > given.len() {
        return false;
    }
    // The longest common subsequence of `wanted` with each prefix of `given`.
    let mut common = vec![0; given.len() + 1];
    for letter in &wanted {
        let before = common.clone();
        for (i, other) in given.iter().enumerate() {
            common[i + 1] = common[i].max(before[i + 1]).max(before[i] + usize::from(letter == other));
        }
    }
    let found = common[given.len()];
    if wanted[0] == given[0] {
        2 * found > wanted.len()
    } else {
        short.contains(char::is_uppercase) && found >= (wanted.len() - 1).max(2)
    }
}
