//! The rules of XML itself, and the limits on a file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::{Error, ErrorKind, Result};

/// The largest annotation file or text that is read: 64 MiB.
pub const MAX_BYTES: usize = 64 << 20;

/// The deepest nesting of elements that is read. A property is at depth 5.
pub const MAX_DEPTH: usize = 64;

/// Whether `name` can be the name of a property: an XML name with no namespace prefix.
pub fn is_xml_name(name: &str) -> bool {
    let mut chars = name.chars();
    chars.next().is_some_and(starts_name) && chars.all(continues_name)
}

/// Whether XML 1.0 can hold `c`. It cannot hold most control characters, even escaped.
pub fn is_xml_char(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

/// Whether `name` is an XML name, with or without a namespace prefix.
pub(crate) fn is_qualified_name(name: &str) -> bool {
    is_xml_name(name) || name.split_once(':').is_some_and(|(prefix, local)| is_xml_name(prefix) && is_xml_name(local))
}

fn starts_name(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphabetic() || c == '_';
    }
    matches!(u32::from(c),
        0xc0..=0xd6 | 0xd8..=0xf6 | 0xf8..=0x2ff | 0x370..=0x37d | 0x37f..=0x1fff | 0x200c..=0x200d | 0x2070..=0x218f
        | 0x2c00..=0x2fef | 0x3001..=0xd7ff | 0xf900..=0xfdcf | 0xfdf0..=0xfffd | 0x10000..=0xeffff)
}

fn continues_name(c: char) -> bool {
    starts_name(c) || matches!(c, '0'..='9' | '-' | '.' | '\u{b7}' | '\u{300}'..='\u{36f}' | '\u{203f}' | '\u{2040}')
}

/// Reads a whole file, unless it is past the limit.
pub(crate) fn read_limited(path: &Path) -> Result<Vec<u8>> {
    let bytes = read_start(path, MAX_BYTES + 1).map_err(|error| Error::io(path, error))?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::from(ErrorKind::TooLarge).in_file(path));
    }
    Ok(bytes)
}

fn read_start(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit as u64) as usize);
    file.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes any XML by its byte-order mark or its declaration, or else as UTF-8, which is not copied.
pub fn decode_xml(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (xml, encoding, invalid) = declared_encoding(bytes)?.decode(bytes);
    if invalid {
        let before = xml.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(Error::after(before.as_bytes(), ErrorKind::Encoding(encoding.name())));
    }
    Ok(xml)
}

fn declared_encoding(bytes: &[u8]) -> Result<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes).read_event() else { return Ok(UTF_8) };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(UTF_8) };
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    let encoding = Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding);
    encoding.ok_or_else(|| Error::after(b"", ErrorKind::Malformed("the declaration names an unknown encoding")))
}

/// Whether the file plainly starts with a root other than `<data>`. A damaged file does not, so that reading reports it.
pub(crate) fn has_other_root(path: &Path) -> bool {
    let Ok(start) = read_start(path, 64 << 10) else { return false };
    let start = UTF_8.decode(&start).0;
    let mut reader = Reader::from_str(&start);
    loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => return root.name().0 != "data",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}
