//! DocumentReferences as notes.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use crate::attachment;
use crate::elements::is_id;

/// The note in a DocumentReference. It serialises as a line of tlink's JSON Lines, with FHIR's names for the other keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// The resource's id, or else the one in its entry's `fullUrl`, or else its identifier.
    pub id: Option<String>,
    /// The patient's id, or else their identifier.
    pub patient: Option<String>,
    /// When it was written, as FHIR gives it: a day, perhaps with a time and a zone.
    pub date: Option<String>,
    /// The text, with any markup that it has.
    pub text: String,
    /// `current` or `superseded`.
    pub status: Option<String>,
    /// `preliminary`, `final` or `amended`.
    #[serde(rename = "docStatus")]
    pub doc_status: Option<String>,
    /// The first code of its type.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The id of its first encounter.
    pub encounter: Option<String>,
}

/// A DocumentReference whose note cannot be had. No message quotes a note or a link.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("DocumentReference{}: {fault}", .id.as_ref().map(|id| format!("/{id}")).unwrap_or_default())]
#[non_exhaustive]
pub struct Problem {
    /// The resource's id, if it has a valid one.
    pub id: Option<String>,
    /// What is wrong.
    pub fault: Fault,
}

/// Why a DocumentReference gives no note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Its attachment, or one of its parts, has a `url` and no `data`.
    #[error("the attachment is linked, and no link is fetched: export the notes with their data inline")]
    Linked,
    /// It is a PDF, an image or the like.
    #[error("the attachment is not plain text, HTML or RTF: convert a PDF or a scan to text first")]
    NotText,
    /// It has neither `data` nor a `url`.
    #[error("there is no attachment with data")]
    Empty,
    /// The data cannot be decoded.
    #[error("the attachment's data is not base64")]
    Base64,
    /// The charset is unknown, or the bytes do not fit it.
    #[error("the attachment is not in the charset that its contentType names, or in UTF-8 if that names none")]
    Charset,
}

/// Reads the resources of one file, and counts those that it leaves out.
#[derive(Debug, Default)]
pub struct Reader {
    /// Resources that are neither DocumentReferences nor Bundles.
    pub other_types: usize,
    /// DocumentReferences that were entered in error.
    pub entered_in_error: usize,
    /// The id of each Patient whose `fullUrl` does not show it.
    patients: HashMap<String, String>,
}

impl Reader {
    /// The notes in one resource, or in a Bundle and the Bundles within it.
    pub fn notes(&mut self, resource: &Value) -> Vec<Result<Note, Problem>> {
        let (mut notes, mut waiting) = (Vec::new(), vec![(resource, None)]);
        while let Some((resource, url)) = waiting.pop() {
            match resource["resourceType"].as_str() {
                Some("Bundle") => {
                    let entries = items(&resource["entry"]);
                    entries.iter().for_each(|entry| self.remember(entry));
                    waiting.extend(entries.iter().rev().map(|entry| (&entry["resource"], text(&entry["fullUrl"]))));
                }
                Some("DocumentReference") if is_retracted(resource) => self.entered_in_error += 1,
                Some("DocumentReference") => notes.push(self.note(resource, url)),
                // An entry of a history or a response may have no resource.
                kind => self.other_types += usize::from(kind.is_some()),
            }
        }
        notes
    }

    fn remember(&mut self, entry: &Value) {
        if entry["resource"]["resourceType"] == "Patient"
            && let (Some(url), Some(id)) = (text(&entry["fullUrl"]), name(&entry["resource"]["id"]))
            && target(url, "Patient") != Some(id.as_str())
        {
            self.patients.insert(url.into(), id);
        }
    }

    fn note(&self, resource: &Value, url: Option<&str>) -> Result<Note, Problem> {
        let id = name(&resource["id"]).or_else(|| target(url?, "DocumentReference").map(String::from));
        let problem = |fault| Problem { id: id.clone().filter(|id| is_id(id)), fault };
        let text = attachment::text(resource).map_err(problem)?;
        Ok(Note {
            id: id.or_else(|| name(&resource["masterIdentifier"]["value"])).or_else(|| identifier(resource)),
            patient: self.patient(resource),
            date: date(resource).map(String::from),
            text,
            status: name(&resource["status"]),
            doc_status: name(&resource["docStatus"]),
            kind: name(&resource["type"]["coding"][0]["code"]),
            encounter: referred(&resource["context"]["encounter"][0], "Encounter"),
        })
    }

    fn patient(&self, resource: &Value) -> Option<String> {
        let subject = &resource["subject"];
        let url = text(&subject["reference"]).unwrap_or_default();
        // A contained resource's id means nothing outside it: every note may call its own patient `#p`.
        let is_contained =
            |own: &&Value| own["resourceType"] == "Patient" && url.strip_prefix('#').is_some_and(|id| own["id"] == id);
        let contained = || items(&resource["contained"]).iter().find(is_contained).and_then(identifier);
        self.patients.get(url).cloned().or_else(|| referred(subject, "Patient")).or_else(contained)
    }
}

fn is_retracted(resource: &Value) -> bool {
    ["status", "docStatus"].into_iter().any(|key| resource[key] == "entered-in-error")
}

/// The first whole day of: when the document was made, when its reference was, and the care that it tells of.
///
/// That care may have begun weeks before, as a discharge summary's has.
fn date(resource: &Value) -> Option<&str> {
    let created = items(&resource["content"]).iter().map(|content| &content["attachment"]["creation"]);
    let period = &resource["context"]["period"];
    let is_partial = |date: &str| date.len() <= 7 && date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    created.chain([&resource["date"], &period["start"], &period["end"]]).filter_map(text).find(|date| !is_partial(date))
}

/// The id or the identifier in a Reference, unless it is to another type of resource.
fn referred(reference: &Value, kind: &str) -> Option<String> {
    let is_kind = text(&reference["type"]).is_none_or(|own| own.rsplit('/').next() == Some(kind));
    let id = match text(&reference["reference"]).filter(|url| !url.starts_with('#')) {
        Some(url) => target(url, kind).map(String::from),
        None => name(&reference["identifier"]["value"]),
    };
    id.filter(|_| is_kind)
}

/// `7`, from `Patient/7`, `https://host/Patient/7/_history/2`, `urn:uuid:7` or `Patient?identifier=system|7`.
fn target<'a>(url: &'a str, kind: &str) -> Option<&'a str> {
    let (own, id) = if url.starts_with("urn:") {
        (kind, url.splitn(3, ':').nth(2)?)
    } else if let Some((own, query)) = url.split_once('?') {
        let token = query.split('&').find_map(|part| part.strip_prefix("identifier="))?;
        (own, ["|", "%7C", "%7c"].into_iter().find_map(|bar| token.split_once(bar)).map_or(token, |parts| parts.1))
    } else {
        let path = url.split_once("/_history/").map_or(url, |parts| parts.0);
        path.rsplit_once('/').unwrap_or((kind, path))
    };
    (own.rsplit('/').next() == Some(kind) && !id.is_empty()).then_some(id)
}

fn identifier(resource: &Value) -> Option<String> {
    name(&resource["identifier"][0]["value"])
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// A string, or the number that an export has made of one.
fn name(value: &Value) -> Option<String> {
    text(value).map(String::from).or_else(|| value.as_number().map(ToString::to_string))
}
