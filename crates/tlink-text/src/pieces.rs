//! The word pieces of a pretrained encoder.

use std::fmt;
use std::sync::Arc;

use tokenizers::Tokenizer;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;

use crate::Token;
use crate::characters::LINE_BREAKS;

/// A token with more pieces is a code or an address, whose tail would only crowd out its neighbours.
const MOST_PIECES: usize = 8;

/// The tokenizer of a BERT or RoBERTa encoder. A clone shares its memory.
#[derive(Clone)]
pub struct Pieces {
    tokenizer: Arc<Tokenizer>,
    ends: [u32; 2],
    unknown: u32,
    len: usize,
}

/// Why an encoder's tokenizer cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PiecesError {
    /// The file is not a tokenizer.
    #[error("line {line}, column {column}: the tokenizer is damaged or cut short")]
    #[non_exhaustive]
    Damaged {
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
    },
    /// A special piece is not in the vocabulary.
    #[error("the vocabulary has no piece {0}")]
    Missing(&'static str),
}

impl Pieces {
    /// Reads a `tokenizer.json`, and switches off any truncation or padding in it.
    pub fn from_json(json: &str) -> Result<Self, PiecesError> {
        let json = json.trim_start_matches('\u{feff}');
        let damaged = |error: serde_json::Error| PiecesError::Damaged { line: error.line(), column: error.column() };
        // The reader in `tokenizers` panics if the JSON breaks off in some places.
        serde_json::from_str::<serde_json::Value>(json).map_err(damaged)?;
        Self::new(serde_json::from_str(json).map_err(damaged)?)
    }

    /// Reads BERT's `vocab.txt`, a piece to a line. `lowercase` also strips accents, as the uncased models expect.
    ///
    /// With `None`, text keeps its case if more than one piece in a hundred has a capital.
    pub fn from_wordpiece(vocab_txt: &str, lowercase: Option<bool>) -> Result<Self, PiecesError> {
        let lowercase = lowercase.unwrap_or_else(|| !is_cased(vocab_txt));
        let vocabulary = WordPiece::read_bytes(vocab_txt.trim_start_matches('\u{feff}').as_bytes());
        let model = vocabulary.and_then(|vocabulary| WordPiece::builder().vocab(vocabulary).build());
        let mut tokenizer = Tokenizer::new(model.expect("any text is a list of pieces"));
        tokenizer
            .with_normalizer(Some(BertNormalizer::new(true, true, None, lowercase)))
            .expect("there are no added pieces to normalise")
            .with_pre_tokenizer(Some(BertPreTokenizer));
        Self::new(tokenizer)
    }

    fn new(mut tokenizer: Tokenizer) -> Result<Self, PiecesError> {
        tokenizer.with_padding(None).with_truncation(None).expect("no truncation is always valid");
        let special = |bert: &'static str, roberta: &str| {
            tokenizer.token_to_id(bert).or_else(|| tokenizer.token_to_id(roberta)).ok_or(PiecesError::Missing(bert))
        };
        // Some vocabularies have both spellings, and only the tokenizer's template says which the encoder knows.
        let ends = match tokenizer.encode("", true).as_ref().map(|empty| empty.get_ids()) {
            Ok(&[first, last]) => [first, last],
            _ => [special("[CLS]", "<s>")?, special("[SEP]", "</s>")?],
        };
        let unknown = special("[UNK]", "<unk>")?;
        let len = tokenizer.get_vocab(true).into_values().chain(ends).max().map_or(0, |last| last as usize + 1);
        Ok(Self { tokenizer: Arc::new(tokenizer), ends, unknown, len })
    }

    /// A `tokenizer.json` that [`Self::from_json`] reads.
    pub fn to_json(&self) -> String {
        self.tokenizer.to_string(false).expect("a tokenizer that was read can be written")
    }

    /// The ids that open and close a sequence: `[CLS]` and `[SEP]`, or `<s>` and `</s>`.
    pub fn ends(&self) -> [u32; 2] {
        self.ends
    }

    /// One more than the highest id.
    #[expect(clippy::len_without_is_empty, reason = "the special pieces are always there")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The ids of the tokens' pieces, and the index among them at which each token starts, followed by their number.
    ///
    /// Every token gets from 1 to 8 pieces. A line break that the tokenizer drops gets the second of [`Self::ends`].
    ///
    /// # Panics
    /// May panic if `text` is not the text that the tokens came from.
    pub fn split(&self, text: &str, tokens: &[Token]) -> (Vec<u32>, Vec<u32>) {
        let is_break = |token: &Token| token.text(text).starts_with(|c| LINE_BREAKS.contains(c));
        let (mut ids, mut offsets) = (Vec::new(), vec![0]);
        let mut push = |pieces: &[Piece], otherwise: u32| {
            ids.extend(pieces.iter().take(MOST_PIECES).map(|piece| piece.id));
            ids.extend(pieces.is_empty().then_some(otherwise));
            offsets.push(ids.len() as u32);
        };
        // Tokens with no space between them are split together, since a piece can depend on whether it starts a word.
        for run in tokens.chunk_by(|a, b| a.bytes.end == b.bytes.begin && !is_break(a) && !is_break(b)) {
            if is_break(&run[0]) {
                push(&self.encode("\n"), self.ends[1]);
                continue;
            }
            let (begin, end) = (run[0].bytes.begin, run[run.len() - 1].bytes.end);
            let space =
                if text[..begin].ends_with(|c: char| c.is_whitespace() && !LINE_BREAKS.contains(c)) { " " } else { "" };
            let written = [space, &text[begin..end]].concat();
            let pieces = self.encode(&written);
            let (mut rest, mut from, mut reached) = (&pieces[..], 0, 0);
            for token in run {
                let (to, own) = (space.len() + token.bytes.end - begin, rest);
                let own = &own[..own.iter().take_while(|piece| piece.begin < to).count()];
                rest = &rest[own.len()..];
                let shares_with_previous = reached > from;
                reached = own.iter().map(|piece| piece.end).fold(reached, usize::max);
                if shares_with_previous || reached > to {
                    push(&self.encode(&written[from..to]), self.unknown);
                } else {
                    push(own, self.unknown);
                }
                from = to;
            }
        }
        (ids, offsets)
    }

    /// Nothing, if the tokenizer has no way to write the text.
    fn encode(&self, text: &str) -> Vec<Piece> {
        let encoding = self.tokenizer.encode(text, false).unwrap_or_default();
        encoding
            .get_ids()
            .iter()
            .zip(encoding.get_offsets())
            .map(|(&id, &(begin, end))| Piece { id, begin, end })
            .collect()
    }
}

/// An uncased vocabulary has capitals too: in special pieces such as `[CLS]`, and in any few words that were added to it.
fn is_cased(vocab_txt: &str) -> bool {
    let has_capital = |piece: &&str| !piece.contains(['[', '<']) && piece.to_lowercase() != *piece;
    vocab_txt.lines().filter(has_capital).count() * 100 > vocab_txt.lines().count()
}

/// An id, and the bytes that it stands for.
struct Piece {
    id: u32,
    begin: usize,
    end: usize,
}

/// Leaves out the pieces, which may come from patients' notes.
impl fmt::Debug for Pieces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pieces").field("len", &self.len).finish_non_exhaustive()
    }
}
