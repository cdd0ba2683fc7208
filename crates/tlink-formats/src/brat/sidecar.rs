//! A note's patient and date, for which brat has no place, in `<id>.ini` beside its annotations. brat passes that over.

use tlink_document::Document;
use tlink_document::clinical::iso_day;

use crate::{Encoding, Error, Parsed, Result, dates, decode};

const HEADING: &str = "[tlink]";

/// The file's content, unless it would say nothing.
pub(crate) fn write(document: &Document) -> Option<String> {
    let lines = [("patient", document.patient.as_deref()), ("date", dates::own(document))];
    let lines =
        lines.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", serde_json::Value::from(value?))));
    Some(String::from_iter(lines)).filter(|lines| !lines.is_empty()).map(|lines| format!("{HEADING}\n{lines}"))
}

pub(super) fn read(parsed: &mut Parsed) -> Result<()> {
    let path = parsed.path.with_extension("ini");
    let content = path.is_file().then(|| decode::read(&path, Encoding::default())).transpose()?.unwrap_or_default();
    let Some(lines) = decode::without_bom(&content).strip_prefix(HEADING) else { return Ok(()) };
    for (line, text) in (1..).zip(lines.lines()).filter(|own| !own.1.trim().is_empty()) {
        let (key, value) = text.split_once('=').unwrap_or_default();
        let value = serde_json::from_str(value).unwrap_or_else(|_| value.trim().to_owned());
        match key.trim().to_lowercase().as_str() {
            "patient" => parsed.document.patient = Some(value),
            "date" if iso_day(&value).is_some() => parsed.document.date = Some(value),
            _ => return Err(Error::invalid(&path, line, "expected patient = ID, or date = a day such as 2024-05-13")),
        }
    }
    Ok(())
}
