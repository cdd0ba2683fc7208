//! Files as UTF-8 text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::limits::{DOCUMENT_BYTES, LIST_BYTES};
use crate::{Encoding, Error, Result};

pub(crate) const BOM: char = '\u{feff}';

pub(crate) type Bytes = Box<dyn Read + Send>;

fn unzipped(path: &Path) -> Result<Bytes> {
    let file: Bytes = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(Error::io(path))?)
    };
    let mut file = BufReader::new(file);
    let zipped = file.fill_buf().map_err(Error::io(path))?.starts_with(&[0x1f, 0x8b]);
    Ok(if zipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

/// A file's bytes, unzipped and transcoded to UTF-8 but not yet checked. A UTF-8 byte-order mark stays.
pub(crate) fn open(path: &Path, encoding: Encoding) -> Result<Bytes> {
    let given = (encoding != Encoding::default()).then_some(encoding.0);
    Ok(Box::new(
        DecodeReaderBytesBuilder::new().encoding(given).utf8_passthru(true).bom_override(true).build(unzipped(path)?),
    ))
}

/// A whole file, with any byte-order mark.
pub(crate) fn read(path: &Path, encoding: Encoding) -> Result<String> {
    read_from(open(path, encoding)?, path, encoding)
}

/// The same, from what [`open`] gave.
pub(crate) fn read_from(input: Bytes, path: &Path, encoding: Encoding) -> Result<String> {
    text(&whole(input, path)?, encoding, path, 1).map(String::from)
}

/// See [`Encoding::read`].
pub(crate) fn side_file(path: &Path, encoding: Encoding) -> Result<String> {
    let mut bytes = Vec::new();
    unzipped(path)?.take(LIST_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() > LIST_BYTES {
        return Err(Error::invalid(
            path,
            None,
            format!("the file is larger than the limit of {} MiB", LIST_BYTES >> 20),
        ));
    }
    let is_utf8 = str::from_utf8(&bytes).is_ok() && !bytes.contains(&0);
    let text = if is_utf8 { Encoding::default() } else { encoding }.0.decode(&bytes).0;
    refuse_utf16(text.as_bytes(), path, 1)?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.find([char::REPLACEMENT_CHARACTER, '\0']) {
        Some(fault) => Err(wrong_encoding(encoding, path, 1 + line_breaks(&text.as_bytes()[..fault]))),
        None => Ok(text),
    }
}

/// A whole file of XML, which declares its own encoding.
pub(crate) fn xml(path: &Path) -> Result<String> {
    let advice = "name its encoding in its XML declaration, since --encoding is for texts and tables";
    anafora_reader::decode_xml(&whole(unzipped(path)?, path)?)
        .map(String::from)
        .map_err(|error| Error::invalid(path, error.line, format!("{}: {advice}", error.kind)))
}

fn whole(input: Bytes, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() > DOCUMENT_BYTES { Err(too_large(path, None)) } else { Ok(bytes) }
}

/// Checks the size and the encoding of one document's bytes, which start on `line`.
pub(crate) fn text<'a>(bytes: &'a [u8], encoding: Encoding, path: &Path, line: usize) -> Result<&'a str> {
    if bytes.len() > DOCUMENT_BYTES {
        return Err(too_large(path, line));
    }
    refuse_utf16(bytes, path, line)?;
    let fault = match str::from_utf8(bytes) {
        Err(error) => error.valid_up_to(),
        Ok(text) if encoding == Encoding::default() => return Ok(text),
        // The transcoder marks what it cannot decode.
        Ok(text) => match text.find(char::REPLACEMENT_CHARACTER) {
            Some(fault) => fault,
            None => return Ok(text),
        },
    };
    Err(wrong_encoding(encoding, path, line + line_breaks(&bytes[..fault])))
}

/// UTF-16 that holds only ASCII, and has no byte-order mark, would pass for UTF-8. Every other byte of it is zero.
pub(crate) fn refuse_utf16(bytes: &[u8], path: &Path, line: usize) -> Result<()> {
    let pairs = bytes.chunks_exact(2).take(16);
    let is_mostly = |zero: usize| {
        2 * pairs.clone().filter(|pair| pair[zero] == 0 && pair[1 - zero] != 0).count() > pairs.len().max(2)
    };
    match [("utf-16be", 0), ("utf-16le", 1)].into_iter().find(|&(_, zero)| is_mostly(zero)) {
        Some((name, _)) => Err(Error::invalid(path, line, format!("this looks like UTF-16: give --encoding {name}"))),
        None => Ok(()),
    }
}

pub(crate) fn skip_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

pub(crate) fn line_breaks(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

fn too_large(path: &Path, line: impl Into<Option<usize>>) -> Error {
    Error::invalid(path, line, format!("the document is larger than the limit of {} MiB", DOCUMENT_BYTES >> 20))
}

fn wrong_encoding(encoding: Encoding, path: &Path, line: usize) -> Error {
    let name = encoding.0.name();
    let example = if encoding == Encoding::default() { ", as in --encoding windows-1252" } else { " with --encoding" };
    Error::invalid(path, line, format!("not {name} text: name its encoding{example}"))
}
