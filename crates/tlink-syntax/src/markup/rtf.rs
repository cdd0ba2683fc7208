//! The text of an RTF document.

use super::characters::numbered;
use super::edits::{Edit, Replacement};

/// Groups that hold none of the note's text.
const HIDDEN: &str = "fonttbl colortbl stylesheet info pict object nonshppict fldinst filetbl listtable revtbl \
    listoverridetable header headerl headerr headerf footer footerl footerr footerf pntxta pntxtb xe tc";

#[derive(Clone, Copy)]
enum Token<'a> {
    Open,
    Close,
    Word(&'a str, Option<i32>),
    /// A backslash and one character that is no letter.
    Symbol(char),
    Byte(u8),
    Text(char),
}

#[derive(Clone, Copy)]
struct Group {
    is_hidden: bool,
    /// How many characters follow a `\u` for readers that know no Unicode.
    fallback: usize,
}

/// RTF that was escaped as a JSON string is.
pub(super) fn doubled_backslashes(text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    if opens_with(text, r"{\\rtf") {
        let mut characters = text.char_indices();
        while let Some((at, _)) = characters.find(|&(_, c)| c == '\\') {
            match characters.next() {
                Some((_, '\\')) => edits.push(Edit::new(at..at + 2, "\\")),
                Some((_, '"')) => edits.push(Edit::new(at..at + 2, "\"")),
                Some((_, 'n' | 'r')) => edits.push(Edit::new(at..at + 2, "\n")),
                _ => {}
            }
        }
    }
    edits
}

pub(super) fn controls(text: &str) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    let Some(first) = text.find(r"{\rtf") else { return edits };
    let mut group = Group { is_hidden: false, fallback: 1 };
    let mut outer = Vec::new();
    let mut rest = &text[first..];
    loop {
        let begin = text.len() - rest.len();
        let Some(token) = next(&mut rest) else { return edits };
        let mut with = Replacement::Borrowed("");
        match token {
            Token::Open => {
                // Another document, or one that follows plain text.
                with = if outer.is_empty() && !text[..begin].trim_start_matches('\u{feff}').trim_start().is_empty() {
                    "\n".into()
                } else {
                    with
                };
                outer.push(group);
            }
            Token::Close => group = outer.pop().unwrap_or(Group { is_hidden: false, ..group }),
            Token::Word("bin", Some(length)) => {
                let skipped = rest.char_indices().nth(usize::try_from(length).unwrap_or(0));
                rest = skipped.map_or("", |(at, _)| &rest[at..]);
            }
            _ if group.is_hidden => {}
            Token::Text('\n' | '\r' | '\0') if !outer.is_empty() => {}
            Token::Text(_) => continue,
            Token::Symbol('*') => group.is_hidden = true,
            Token::Word(word, _) if HIDDEN.split(' ').any(|hidden| hidden == word) => group.is_hidden = true,
            Token::Word("uc", Some(count)) => group.fallback = usize::try_from(count).unwrap_or(0),
            Token::Word("u", Some(unit)) => with = unicode(unit, group.fallback, &mut rest),
            Token::Byte(byte) => with = numbered(byte.into()).unwrap_or_default(),
            Token::Word(..) | Token::Symbol(_) => with = meaning(token).into(),
        }
        let end = text.len() - rest.len();
        match edits.last_mut() {
            Some(last) if last.bytes.end == begin && last.with.is_empty() && with.is_empty() => last.bytes.end = end,
            _ => edits.push(Edit::new(begin..end, with)),
        }
    }
}

fn opens_with(text: &str, start: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with(start)
}

fn meaning(token: Token<'_>) -> &'static str {
    match token {
        Token::Word("par" | "line" | "row" | "nestrow" | "sect" | "page", _) | Token::Symbol('\n' | '\r') => "\n",
        Token::Word("tab" | "cell" | "nestcell", _) => "\t",
        Token::Word("emspace" | "enspace" | "qmspace", _) | Token::Symbol('~') => " ",
        Token::Word("lquote", _) => "‘",
        Token::Word("rquote", _) => "’",
        Token::Word("ldblquote", _) => "“",
        Token::Word("rdblquote", _) => "”",
        Token::Word("endash", _) => "–",
        Token::Word("emdash", _) => "—",
        Token::Word("bullet", _) => "•",
        Token::Symbol('_') => "-",
        Token::Symbol('\\') => "\\",
        Token::Symbol('{') => "{",
        Token::Symbol('}') => "}",
        Token::Symbol('\'') => "'",
        _ => "",
    }
}

/// The character of a `\u`, whose fallback and second surrogate are taken off `rest`.
fn unicode(unit: i32, fallback: usize, rest: &mut &str) -> Replacement {
    // Units above 32767 are written as negative numbers.
    let mut code = u32::from(unit as u16);
    skip_fallback(fallback, rest);
    let mut ahead = rest.trim_start_matches(['\r', '\n']);
    if (0xd800..0xdc00).contains(&code)
        && let Some(Token::Word("u", Some(low))) = next(&mut ahead)
        && (0xdc00..0xe000).contains(&(low as u16))
    {
        code = 0x10000 + ((code - 0xd800) << 10) + (u32::from(low as u16) - 0xdc00);
        *rest = ahead;
        skip_fallback(fallback, rest);
    }
    numbered(code).unwrap_or(Replacement::Borrowed("\u{fffd}"))
}

fn skip_fallback(count: usize, rest: &mut &str) {
    for _ in 0..count {
        let mut ahead = rest.trim_start_matches(['\r', '\n']);
        if !matches!(next(&mut ahead), Some(Token::Text(_) | Token::Byte(_))) {
            break;
        }
        *rest = ahead;
    }
}

/// Takes one token off `rest`.
fn next<'a>(rest: &mut &'a str) -> Option<Token<'a>> {
    let text = *rest;
    let first = text.chars().next()?;
    let (token, length) = match first {
        '{' => (Token::Open, 1),
        '}' => (Token::Close, 1),
        '\\' => {
            let (token, length) = control(&text[1..]);
            (token, length + 1)
        }
        _ => (Token::Text(first), first.len_utf8()),
    };
    *rest = &text[length..];
    Some(token)
}

/// The token that follows a backslash, and its length in bytes.
fn control(text: &str) -> (Token<'_>, usize) {
    // The file's own line ends may have been escaped, and would take the next word with them as control words.
    if text.starts_with(r"r\n") {
        return (Token::Text('\n'), 3);
    }
    if text.strip_prefix('n').is_some_and(|after| after.starts_with(char::is_uppercase)) {
        return (Token::Text('\n'), 1);
    }
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    if letters == 0 {
        let hex = text.strip_prefix('\'').and_then(|after| after.get(..2));
        return match (hex.and_then(|hex| u8::from_str_radix(hex, 16).ok()), text.chars().next()) {
            (Some(byte), _) => (Token::Byte(byte), 3),
            (None, Some(c)) => (Token::Symbol(c), c.len_utf8()),
            (None, None) => (Token::Symbol('\\'), 0),
        };
    }
    let sign = usize::from(text[letters..].starts_with('-'));
    let digits = text[letters + sign..].bytes().take_while(u8::is_ascii_digit).count();
    let end = if digits == 0 { letters } else { letters + sign + digits };
    (Token::Word(&text[..letters], text[letters..end].parse().ok()), end + usize::from(text[end..].starts_with(' ')))
}
