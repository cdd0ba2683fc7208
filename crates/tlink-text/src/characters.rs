//! The characters that splitting and normalising treat specially.

/// Leeuwenberg & Moens (2018), footnote 3.
pub(crate) const PUNCTUATION: &str = r#",./\"'=+-;:()!?<>%&$*|[]{}"#;

/// What word processors put in place of the paper's marks, each group with the mark that it stands for.
pub(crate) const TYPOGRAPHIC: [(&str, char); 3] =
    [("‘’", '\''), ("“”", '"'), ("\u{2010}\u{2011}\u{2012}\u{2013}\u{2014}\u{2212}", '-')];

/// Unicode's mandatory line breaks.
pub(crate) const LINE_BREAKS: &str = "\n\r\u{b}\u{c}\u{85}\u{2028}\u{2029}";

/// `characters` as the inside of a class, in the escapes that both of `tokenizers`' regex engines read.
pub(crate) fn escaped(characters: &str) -> String {
    characters.chars().map(|c| format!(r"\x{{{:X}}}", u32::from(c))).collect()
}

/// A pattern for one line break, however it is written.
pub(crate) fn line_break_pattern() -> String {
    format!(r"\r\n|[{}]", escaped(LINE_BREAKS))
}
