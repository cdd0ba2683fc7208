//! Which column of a table, or key of a JSON object, holds each part of a note.

use crate::table::heading_key;
use crate::{Columns, dates};

/// A part of a note.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Field {
    Text,
    Id,
    Date,
    Patient,
}

// The usual headings as `heading_key` gives them, the likeliest first.
const TEXT: &str = "text notetext notetxt reporttxt doctxt reporttext documenttext doctext clinicalnote freetext fulltext notebody notecontent \
    narrative note notes report content body transcription document";
const ID: &str =
    "noteid documentid docid reportid textid notecsnid notekey notenumber documentnumber reportnumber id rowid";
const DATE: &str = "notedate documentdate docdate reportdate textdate date chartdate charttime notedatetime notedttm \
    notedt notetime documentdatetime reportdatetime datetime doctime servicedate dateofservice dos servicedttm \
    contactdate encounterdate encdate visitdate dateofvisit examdate studydate entrydate authoreddate timestamp";
const PATIENT: &str = "patientid subjectid personid patid patient mrn patmrnid patmrn patientmrn ptid patientnum \
    patientnumber patientno patientkey patientidentifier medicalrecordnumber nhsnumber hospitalnumber empi memberid \
    participantid";
/// The column that numbers the pieces of a note that is stored over several rows.
const PIECE: &str = "line linenumber linenum lineno linenbr noteline notelinenumber textline segment segmentnumber \
    partnumber chunk chunkindex chunknumber";

impl Field {
    pub const ALL: [Self; 4] = [Self::Text, Self::Id, Self::Date, Self::Patient];

    /// Its key in tlink's own JSON Lines.
    pub fn key(self) -> &'static str {
        ["text", "id", "date", "patient"][self as usize]
    }

    pub fn flag(self) -> String {
        format!("--{}-column", self.key())
    }

    /// The heading that the user named for it. `none` says that it has no column.
    pub fn named(self, columns: &Columns) -> Option<&str> {
        [&columns.text, &columns.id, &columns.date, &columns.patient][self as usize].as_deref()
    }

    pub fn is_declined(self, columns: &Columns) -> bool {
        self != Self::Text
            && self.named(columns).is_some_and(|name| name.is_empty() || name.eq_ignore_ascii_case("none"))
    }

    /// How well the best heading matches, lowest first, and its place.
    pub fn find(self, headings: &[String], columns: &Columns) -> Option<(usize, usize)> {
        match self.named(columns) {
            _ if self.is_declined(columns) => None,
            Some(name) => named(headings, name),
            None => usual(headings, [TEXT, ID, DATE, PATIENT][self as usize]),
        }
    }
}

impl Columns {
    /// Whether any column is named.
    pub fn names_any(&self) -> bool {
        Field::ALL.iter().any(|field| field.named(self).is_some() && !field.is_declined(self))
    }
}

/// The heading that is `name`, or else is that but for letter case and punctuation: which of the two, and its place.
pub fn named(headings: &[String], name: &str) -> Option<(usize, usize)> {
    let key = heading_key(name);
    let exact = headings.iter().position(|heading| heading == name.trim()).map(|place| (0, place));
    exact.or_else(|| Some((1, headings.iter().position(|heading| !key.is_empty() && heading_key(heading) == key)?)))
}

fn usual(headings: &[String], names: &str) -> Option<(usize, usize)> {
    let rank = |(place, heading): (usize, &String)| {
        let key = heading_key(heading);
        Some((names.split(' ').position(|name| name == key)?, place))
    };
    headings.iter().enumerate().filter_map(rank).min()
}

pub(crate) fn piece(headings: &[String]) -> Option<usize> {
    usual(headings, PIECE).map(|(_, place)| place)
}

/// Whether these are the headings of the table that `tlink extract` writes, whose column `note` holds only ids.
pub fn is_table_of_events(headings: &[String]) -> bool {
    ["offset_begin", "start_earliest"].iter().all(|name| named(headings, name).is_some())
}

/// Whether these name a column of text and another that we know, or all the others, which no line of a note does.
pub(crate) fn is_header(headings: &[String], columns: &Columns) -> bool {
    let has = |field: &Field| field.find(headings, columns).is_some();
    is_table_of_events(headings)
        || Field::ALL[1..].iter().filter(|field| has(field)).count() > if has(&Field::Text) { 0 } else { 2 }
}

/// For a date or a patient that has no column: what to say if one of these `unused` ones, each with one of its values,
/// looks like it. Notes read without it would lose their dates or their patients.
pub(crate) fn look_alike<'a>(field: Field, mut unused: impl Iterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let (heading, _) = unused.find(|&(heading, value)| {
        let (key, words) = (heading_key(heading), words(heading));
        let has = |list: &str| words.iter().any(|word| list.split(' ').any(|known| known == word));
        let holds = |list: &str| list.split(' ').any(|known| key.contains(known));
        // What is no heading may be a note, and must not be repeated.
        if key.is_empty() || heading.len() > 40 || words.len() > 5 {
            return false;
        }
        match field {
            Field::Date if has("dob dod dead died") || holds("birth born death publi export extract load") => false,
            Field::Date if has("date datetime timestamp dt dttm dtm") || key.ends_with("date") => {
                !key.ends_with("update")
            }
            Field::Date => dates::is_day(value) && (has("time day created signed") || value.parse::<f64>().is_err()),
            _ => {
                let is_code = has("id no num nbr nr number key code identifier name ref") || words.len() == 1;
                let is_patient = has("patient pat pt subj person member participant nhs pid") || holds("patientid");
                holds("mrn") || (is_code && (is_patient || has("subject") && words.len() > 1) && !has("enc csn visit"))
            }
        }
    })?;
    let (what, flag) = (field.key(), field.flag());
    Some(format!(
        "{heading:?} looks like the {what} of each note: give {flag} {heading:?}, or {flag} none if it is not"
    ))
}

/// The words of `PAT_ID` or `patientId`, in lower case.
fn words(heading: &str) -> Vec<String> {
    let characters = Vec::from_iter(heading.chars());
    let words =
        characters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()));
    words.filter(|word| word[0].is_alphabetic()).map(|word| String::from_iter(word).to_lowercase()).collect()
}
