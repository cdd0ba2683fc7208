//! What a model reads for one candidate.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tlink_text::TokenSpan;

use crate::{Candidate, Note};

/// Of a longer argument, a window keeps this many tokens at each end.
const ARGUMENT_END: usize = 20;

/// How a window shows its two arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Arguments {
    /// A tag before and after each (Leeuwenberg and Moens, section 3.1).
    Tagged,
    /// One placeholder for each, and a third for every other entity (LaBDA, section 2.1).
    Blinded,
}

/// A word that is not in the text. Saved models number their rows by these values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The source's opening tag, or its placeholder.
    Source = 0,
    /// The source's closing tag.
    SourceEnd = 1,
    /// The target's opening tag, or its placeholder.
    Target = 2,
    /// The target's closing tag.
    TargetEnd = 3,
    /// The placeholder of any other entity.
    Other = 4,
}

impl Mark {
    /// The number of marks.
    pub const COUNT: usize = 5;
}

/// One position of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// The token with this index.
    Token(usize),
    /// A tag or a placeholder, for the mention with this index.
    Entity(Mark, usize),
}

/// The pieces that a model reads, and where the arguments lie among them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Window {
    /// In the order in which they are read.
    pub pieces: Vec<Piece>,
    /// The source's pieces, tags included.
    pub source: Range<usize>,
    /// The target's pieces, tags included.
    pub target: Range<usize>,
}

impl Window {
    /// Each argument still opens with its opening tag.
    fn reverse(&mut self, arguments: Arguments) {
        let length = self.pieces.len();
        self.pieces.reverse();
        for place in [&mut self.source, &mut self.target] {
            *place = length - place.end..length - place.start;
            if arguments == Arguments::Tagged {
                self.pieces.swap(place.start, place.end - 1);
            }
        }
    }
}

/// Lays out windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Windows {
    /// How the arguments are shown.
    pub arguments: Arguments,
    /// The tokens kept before the first argument and after the last.
    pub context: usize,
    /// Whether the context may run past the arguments' sentences.
    pub cross_sentences: bool,
    /// Whether a window runs against the text if its source comes second.
    pub source_first: bool,
}

impl Windows {
    /// Windows whose context takes no notice of sentences.
    pub fn new(arguments: Arguments, context: usize) -> Self {
        Self { arguments, context, cross_sentences: true, source_first: false }
    }

    /// The window of one of `note`'s candidates.
    pub fn of(&self, note: &Note, candidate: Candidate) -> Window {
        let mentions = note.mentions();
        let arguments = [candidate.source as usize, candidate.target as usize];
        let spans = arguments.map(|mention| mentions[mention].tokens);
        let Range { start: mut at, end } = self.extent(note, spans);
        let mut window = Window { pieces: Vec::with_capacity((end - at).min(256) + 4), ..Window::default() };
        let mut places = [0..0, 0..0];
        let mut next = mentions.partition_point(|mention| mention.tokens.begin < at);
        while at < end {
            let mut step = at + 1;
            for (side, mark) in [Mark::Source, Mark::Target].into_iter().enumerate() {
                if spans[side].begin == at {
                    places[side] = window.pieces.len()..window.pieces.len() + 1;
                    window.pieces.push(Piece::Entity(mark, arguments[side]));
                }
            }
            let inside = spans.iter().any(|span| (span.begin..span.end).contains(&at));
            // The next token after this one at which an argument starts or has ended.
            let edge =
                spans.iter().flat_map(|span| [span.begin, span.end]).filter(|&edge| edge > at).min().unwrap_or(end);
            match self.arguments {
                Arguments::Tagged => {
                    window.pieces.push(Piece::Token(at));
                    if inside && spans.iter().all(|span| !(span.begin..span.begin + ARGUMENT_END).contains(&step)) {
                        step = step.max(edge.saturating_sub(ARGUMENT_END));
                    }
                    for (side, mark) in [(1, Mark::TargetEnd), (0, Mark::SourceEnd)] {
                        if spans[side].end == step {
                            window.pieces.push(Piece::Entity(mark, arguments[side]));
                            places[side].end = window.pieces.len();
                        }
                    }
                }
                Arguments::Blinded if inside => step = edge,
                Arguments::Blinded => {
                    next += mentions[next..].partition_point(|mention| mention.tokens.begin < at);
                    // The longest entity that starts here and keeps clear of the arguments.
                    let mut starting = (next..mentions.len()).take_while(|&other| mentions[other].tokens.begin == at);
                    match starting.find(|&other| mentions[other].tokens.end <= edge) {
                        Some(other) => {
                            window.pieces.push(Piece::Entity(Mark::Other, other));
                            step = mentions[other].tokens.end;
                        }
                        None => window.pieces.push(Piece::Token(at)),
                    }
                }
            }
            at = step;
        }
        [window.source, window.target] = places;
        if self.source_first && spans[0].begin > spans[1].begin {
            window.reverse(self.arguments);
        }
        window
    }

    fn extent(&self, note: &Note, [source, target]: [TokenSpan; 2]) -> Range<usize> {
        let (begin, end) = (source.begin.min(target.begin), source.end.max(target.end));
        let sentence =
            |token: usize| note.sentences()[note.sentences().partition_point(|sentence| sentence.end <= token)];
        let (floor, ceiling) = if self.cross_sentences {
            (0, note.tokens().len())
        } else {
            (sentence(begin).begin, sentence(end - 1).end)
        };
        begin.saturating_sub(self.context).max(floor)..end.saturating_add(self.context).min(ceiling)
    }
}
