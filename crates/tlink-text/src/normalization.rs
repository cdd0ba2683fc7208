//! The form in which a word is counted and looked up.

use std::borrow::Cow;

use tokenizers::NormalizerWrapper;
use tokenizers::normalizers::replace::ReplacePattern;
use tokenizers::normalizers::{Lowercase, Replace, Sequence};

use crate::characters::{LINE_BREAKS, TYPOGRAPHIC, escaped, line_break_pattern};

/// The paper turns 1992 into 5555.
const DIGIT: char = '5';

/// Lower-cases `word` and turns each ASCII digit into `5`.
///
/// Any line break becomes a line feed, and curly quotes and dashes become their ASCII forms.
pub fn normalize(word: &str) -> String {
    normalized(word).into_owned()
}

/// Most words are in their normal form already, and need no copy.
pub(crate) fn normalized(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_punctuation()) {
        return Cow::Borrowed(word);
    } else if word.bytes().all(|byte| byte.is_ascii_graphic()) {
        return word.chars().map(|c| if c.is_ascii_digit() { DIGIT } else { c.to_ascii_lowercase() }).collect();
    }
    let word = if word.contains('\r') { Cow::Owned(word.replace("\r\n", "\n")) } else { Cow::Borrowed(word) };
    // One character at a time, as `tokenizers` does it: `str::to_lowercase` differs on a final sigma.
    Cow::Owned(word.chars().flat_map(char::to_lowercase).map(conflate).collect())
}

fn conflate(c: char) -> char {
    match c {
        'a'..='z' => c,
        '0'..='9' => DIGIT,
        _ if LINE_BREAKS.contains(c) => '\n',
        _ => TYPOGRAPHIC.iter().find(|(forms, _)| forms.contains(c)).map_or(c, |&(_, mark)| mark),
    }
}

/// The same steps for a saved tokenizer. They keep alignments, which costs too much for looking up single words.
pub(crate) fn normalizer() -> Sequence {
    let marks = TYPOGRAPHIC.map(|(forms, mark)| (format!("[{}]", escaped(forms)), mark));
    let replacements = [("[0-9]".to_owned(), DIGIT), (line_break_pattern(), '\n')].into_iter().chain(marks);
    let mut steps = vec![NormalizerWrapper::from(Lowercase)];
    for (pattern, replacement) in replacements {
        steps.push(Replace::new(ReplacePattern::Regex(pattern), replacement).expect("the pattern is valid").into());
    }
    Sequence::new(steps)
}
