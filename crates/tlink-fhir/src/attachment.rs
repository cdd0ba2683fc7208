//! The text that a DocumentReference holds inline.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use encoding_rs::{Encoding, UTF_8};
use serde_json::Value;

use crate::Fault;

/// The media types that are read, the best first. An attachment that names none is tried last.
const TYPES: &[&str] =
    &["text/plain", "text/markdown", "text/html", "application/xhtml+xml", "text/rtf", "application/rtf", ""];

/// The bytes in which a page may declare its own charset.
const HEAD_BYTES: usize = 1024;

/// Attachments of different types are one note in several forms. Different ones of one type are its parts.
pub(crate) fn text(resource: &Value) -> Result<String, Fault> {
    let all = Vec::from_iter(resource["content"].as_array().into_iter().flatten().map(|own| &own["attachment"]));
    let Some(best) = all.iter().copied().filter_map(rank).min() else {
        return Err(if all.iter().any(|own| data(own).is_some()) {
            Fault::NotText
        } else if all.iter().any(|own| own["url"].is_string()) {
            Fault::Linked
        } else {
            Fault::Empty
        });
    };
    if all.iter().any(|own| data(own).is_none() && own["url"].is_string() && form(own) == Some(best)) {
        return Err(Fault::Linked);
    }
    let mut parts = all.into_iter().filter(|own| rank(own) == Some(best)).map(decode).collect::<Result<Vec<_>, _>>()?;
    parts.dedup();
    Ok(parts.join("\n\n"))
}

fn data(attachment: &Value) -> Option<&str> {
    attachment["data"].as_str().filter(|data| !data.trim().is_empty())
}

fn content_type(attachment: &Value) -> &str {
    attachment["contentType"].as_str().unwrap_or_default()
}

fn rank(attachment: &Value) -> Option<usize> {
    data(attachment).and(form(attachment))
}

/// The place of its media type in [`TYPES`].
fn form(attachment: &Value) -> Option<usize> {
    let media = content_type(attachment).split(';').next()?.trim();
    TYPES.iter().position(|known| known.eq_ignore_ascii_case(media))
}

fn decode(attachment: &Value) -> Result<String, Fault> {
    // Exports wrap the lines, leave off the padding, or use the alphabet for URLs.
    let figures = data(attachment).unwrap_or_default().trim_end_matches(|c: char| c == '=' || c.is_whitespace());
    let figures = figures.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    });
    let bytes = STANDARD_NO_PAD.decode(Vec::from_iter(figures)).map_err(|_| Fault::Base64)?;
    if bytes.starts_with(b"%PDF-") {
        return Err(Fault::NotText);
    }
    let own = || {
        let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
        // A server that has transcoded a page leaves its declaration as it was.
        let is_trusted = head.trim_start().starts_with('<') && str::from_utf8(&bytes).is_err();
        parameter(&head, "charset").or_else(|| parameter(&head, "encoding")).filter(|_| is_trusted)
    };
    let (encoding, mark) = match Encoding::for_bom(&bytes) {
        Some(marked) => marked,
        None => match parameter(content_type(attachment), "charset").or_else(own) {
            Some(label) => (Encoding::for_label_no_replacement(label.as_bytes()).ok_or(Fault::Charset)?, 0),
            None => (UTF_8, 0),
        },
    };
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]).ok_or(Fault::Charset)?;
    // A fixed field is padded with zeros. Elsewhere they show UTF-16, or a file that is no text.
    let text = text.trim_end_matches('\0');
    if text.contains('\0') { Err(Fault::Charset) } else { Ok(text.into()) }
}

/// What follows `name=`, in lower case and without quotation marks.
fn parameter(text: &str, name: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(name)?.1.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
    value.split([' ', '"', '\'', ';', '>', '/']).next().filter(|value| !value.is_empty()).map(String::from)
}
