//! What cTAKES says of a time's value, and of the note's id, date and patient.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;
use tlink_document::clinical::iso_day;

use super::cas::{Cas, Package, Structure};
use crate::{Parsed, Severity};

/// The year that Java gives to a date that names none.
const NO_YEAR: i16 = 1970;

/// cTAKES itself copies a time's words into `normalizedForm`, but other annotators put TimeML there.
static TIMEML: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^([0-9]{4}-([0-9]{2}(-[0-9]{2}(T[0-9:]+)?)?|W[0-9]{2})|PT?[0-9.X]+[YMWDHS])$";
    Regex::new(pattern).expect("it is valid")
});

/// The value of a time with these `words`: its calendar date, or else its normalised form if that is TimeML.
pub(super) fn value(cas: &Cas, mention: &Structure, words: &str) -> Option<String> {
    let form = cas.follow(mention, "time").and_then(|time| time.word("normalizedForm"));
    let form = form.filter(|form| TIMEML.is_match(form)).map(String::from);
    cas.follow(mention, "date").and_then(|date| calendar(date, words)).or(form)
}

/// cTAKES makes up the parts that a date lacks, and gives the year 1 to one that it cannot read. The words tell.
fn calendar(date: &Structure, words: &str) -> Option<String> {
    let number = |name: &str| date.word(name)?.parse::<i16>().ok().filter(|&number| number > 0);
    let [year, month, day] = ["year", "month", "day"].map(|part| number(&format!("{part}Value")).or(number(part)));
    let year = year.filter(|&year| year >= 1000)?;
    let numbers = Vec::from_iter(words.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse::<i16>().ok()));
    let stated = Vec::from_iter(numbers.iter().copied().filter(|number| (1900..2300).contains(number)));
    let is_made_up =
        if stated.is_empty() { year == NO_YEAR && !numbers.contains(&70) } else { !stated.contains(&year) };
    if is_made_up {
        return None;
    }
    let Some(month) = month else { return Some(year.to_string()) };
    let whole = Date::new(year, i8::try_from(month).ok()?, i8::try_from(day.unwrap_or(1)).ok()?).ok()?;
    let has_day = day.is_some_and(|day| day > 1 || numbers != [year]);
    Some(if has_day { whole.to_string() } else { format!("{year}-{month:02}") })
}

/// Gives the document cTAKES' id, and the date and the patient in its `Metadata`.
pub(super) fn describe(cas: &Cas, parsed: &mut Parsed) {
    let record = |name: &str| cas.structures.iter().find(|it| it.package == Package::Bookkeeping && it.name == name);
    // The note `a.txt` has the id `a`, as it has in any other format, but may be saved as `a.txt.xmi`.
    let own = record("DocumentID").and_then(|record| record.word("documentID"));
    if own.is_some()
        && let Some(dot) = parsed.document.id.rfind('.')
        && parsed.document.id[..dot].rsplit('/').next() == own
    {
        parsed.document.id.truncate(dot);
    }
    let Some(metadata) = record("Metadata") else { return };
    let path = record("DocumentPath").and_then(|path| path.get("documentPath"));

    if let Some(source) = cas.follow(metadata, "sourceData") {
        // For a note that came from a file, the date of revision is only when that file was last saved.
        let revised = source.word("sourceRevisionDate").filter(|_| path.is_none());
        let stated = source.word("sourceOriginalDate").or(revised).filter(|date| !date.starts_with("Unknown"));
        parsed.document.date = stated.and_then(day).map(|day| day.to_string());
        if stated.is_some() && parsed.document.date.is_none() {
            let message = "the note's date is left out: expected a day such as 2024-05-13 or 20240513";
            parsed.report_at(Severity::Warning, source.line, None, message);
        }
    }

    let named = metadata.word("patientIdentifier").filter(|&name| name != "UnknownPatient");
    let numbered = metadata.word("patientID").filter(|number| number.parse::<i64>().is_ok_and(|number| number > 0));
    let is_flat = record("DocumentIdPrefix").and_then(|prefix| prefix.word("documentIdPrefix")).is_none();
    if is_flat && named.is_some() && named == path.and_then(|path| path.rsplit(['/', '\\']).nth(1)) {
        let message = "the patient is left out: cTAKES names every note in its input folder after that folder. If \
                       they are one patient's, give --patient-from-folder";
        parsed.report_at(Severity::Warning, metadata.line, None, message);
    } else {
        parsed.document.patient = named.or(numbered).map(String::from);
    }
}

/// The day in `2024-05-13 09:30:00` or `202405130930`.
fn day(value: &str) -> Option<Date> {
    let packed = || iso_day(&format!("{}-{}-{}", value.get(..4)?, value.get(4..6)?, value.get(6..8)?));
    iso_day(value).or_else(packed).filter(|day| day.year() >= 1900)
}
