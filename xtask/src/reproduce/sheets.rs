//! `errors.csv`: the wrong links as a sheet for a reader, and the verdicts that the reader gives.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tlink::formats::table::{Row, Table, guarded, heading_key};
use tlink::formats::{Encoding, Quoting};
use tlink_report::{Mistake, MistakeKind};

use super::run::Store;
use crate::saved::{self, replace};

pub const SHEET: &str = "errors.csv";
/// How the names of further sheets start.
const FURTHER: &str = "errors.new";
const TABLES: [&str; 2] = [".csv", ".tsv"];
const WORKBOOKS: [&str; 4] = [".xlsx", ".xls", ".ods", ".numbers"];
const HEADER: &str = "recipe,kind,document,source,label,target,classes,score,passage,verdict,why_no_score";
/// The columns that say which link a row is, and then the reader's.
const READ: [&str; 6] = ["recipe", "kind", "document", "label", "passage", "verdict"];

/// Whose mistake a wrong link is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Gold,
    Model,
    Unsure,
    /// The cell holds something else.
    Unknown,
}

impl Verdict {
    fn of(cell: &str) -> Option<Self> {
        Some(match heading_key(cell).as_str() {
            _ if cell.is_empty() => return None,
            "gold" | "annotation" | "annotations" | "reference" => Self::Gold,
            "model" | "system" => Self::Model,
            word if word == "unsure" || cell == "?" => Self::Unsure,
            _ => Self::Unknown,
        })
    }
}

/// The sheets in an output folder. One that has changed since it was written is a reader's, and is only read.
pub struct Sheets {
    folder: PathBuf,
    /// The checksums of all the sheets that have been written, one a line.
    stamps: String,
    untouched: Vec<PathBuf>,
    /// The rows of the other sheets.
    rows: HashMap<String, Option<Verdict>>,
    /// The names of those that cannot be read to their end.
    pub unread: Vec<String>,
}

impl Sheets {
    pub fn read(folder: &Path) -> Result<Self> {
        let (untouched, rows, unread) = Default::default();
        let stamps = fs::read_to_string(stamps(folder)).unwrap_or_default();
        let mut sheets = Self { folder: folder.into(), stamps, untouched, rows, unread };
        let entries = folder.read_dir().with_context(|| folder.display().to_string())?;
        let mut names = Vec::from_iter(entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()));
        names.sort_unstable();
        for name in names.iter().filter(|name| is_sheet(name, &TABLES)) {
            let path = folder.join(name);
            if sheets.stamps.contains(&saved::checksum_of_file(&path)?) {
                // A reader's copy that has no verdicts yet is not ours to remove.
                sheets.untouched.extend((name == SHEET || name.starts_with(FURTHER)).then_some(path));
            } else if let Err(error) = sheets.add(&path) {
                // A day's runs should still get their report.
                tracing::warn!("cannot read all the verdicts: {error}");
                sheets.unread.push(name.clone());
            }
        }
        if sheets.judged() == 0 {
            for name in names.iter().filter(|name| is_sheet(name, &WORKBOOKS)) {
                tracing::warn!("cannot read the verdicts in {name}: save it as CSV in the same folder");
                sheets.unread.push(name.clone());
            }
        }
        Ok(sheets)
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let columns = |names: &[String]| -> Option<Vec<usize>> {
            READ.iter().map(|wanted| names.iter().position(|name| heading_key(name) == *wanted)).collect()
        };
        let mut table = Table::open(path, Encoding::default(), Some(Quoting::Csv), |names| columns(names).map(drop))?;
        let columns = table.header().map(Row::names).and_then(|names| columns(&names));
        let columns =
            columns.with_context(|| format!("{}: expected the columns {}", path.display(), READ.join(", ")))?;
        while let Some(row) = table.next_row()? {
            let cells = row.names();
            let [link @ .., said]: [&str; 6] =
                std::array::from_fn(|place| cells.get(columns[place]).map_or("", String::as_str));
            let (verdict, known) = (Verdict::of(said), self.rows.entry(identity(link)).or_default());
            if verdict == Some(Verdict::Unknown) {
                tracing::warn!("{}:{}: expected the verdict gold, model or unsure", path.display(), row.line);
            }
            if known.zip(verdict).is_some_and(|(earlier, later)| earlier != later) {
                tracing::warn!("{}:{}: this verdict replaces another on the same link", path.display(), row.line);
            }
            *known = verdict.or(*known);
        }
        Ok(())
    }

    pub fn verdict(&self, mistake: &Mistake) -> Option<Verdict> {
        self.rows.get(&identity_of(mistake)).copied().flatten()
    }

    /// The number of links that have a verdict.
    pub fn judged(&self) -> usize {
        self.rows.values().flatten().count()
    }

    /// Writes the mistakes that no reader's sheet has, under the first name that none of those has taken.
    pub fn write(self, mistakes: &[Mistake]) -> Result<()> {
        let fresh = Vec::from_iter(mistakes.iter().filter(|mistake| !self.rows.contains_key(&identity_of(mistake))));
        let name = |number: usize| match number {
            0 => SHEET.to_owned(),
            1 => format!("{FURTHER}.csv"),
            _ => format!("{FURTHER}-{number}.csv"),
        };
        let is_free = |path: &PathBuf| !path.exists() || self.untouched.contains(path);
        let free = (0..usize::MAX).map(|number| self.folder.join(name(number))).find(is_free);
        let path = free.filter(|path| !fresh.is_empty() || path.ends_with(SHEET));
        for stale in self.untouched.iter().filter(|own| Some(*own) != path.as_ref()) {
            fs::remove_file(stale).with_context(|| stale.display().to_string())?;
        }
        let Some(path) = path else { return Ok(()) };
        if !path.ends_with(SHEET) {
            tracing::warn!("{SHEET} has been edited, so the links that it lacks are in {}", path.display());
        }
        let sheet = csv(&fresh)?;
        let stamp = saved::checksum(&sheet);
        if !self.stamps.contains(&stamp) {
            replace(&stamps(&self.folder), format!("{stamp}\n{}", self.stamps).as_bytes())?;
        }
        replace(&path, &sheet)
    }
}

/// Whether it is one of our names, or what a reader makes of one, such as `Errors (1).csv`.
fn is_sheet(name: &str, extensions: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with("errors") && extensions.iter().any(|extension| name.ends_with(*extension))
}

fn stamps(folder: &Path) -> PathBuf {
    folder.join(Store::FOLDER).join("errors.sha256")
}

/// What a spreadsheet leaves of a row's cells, whatever it does to accents, line breaks, guards and leading zeros.
fn identity(cells: [&str; 5]) -> String {
    let kept = |cell: &str| cell.replace(|c: char| !c.is_ascii_alphanumeric() && !"[]{}".contains(c), "");
    cells.map(|cell| kept(cell).trim_start_matches('0').to_ascii_lowercase()).join(" ")
}

fn identity_of(mistake: &Mistake) -> String {
    identity([&mistake.recipe, kind(mistake), &mistake.document, &mistake.label, &bracketed(mistake)])
}

fn kind(mistake: &Mistake) -> &'static str {
    if mistake.kind == MistakeKind::FalsePositive { "false positive" } else { "false negative" }
}

fn csv(mistakes: &[&Mistake]) -> Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record(HEADER.split(','))?;
    for mistake in mistakes {
        let cells = [
            mistake.recipe.clone(),
            kind(mistake).into(),
            mistake.document.clone(),
            words(&mistake.passage, &mistake.source),
            mistake.label.clone(),
            words(&mistake.passage, &mistake.target),
            mistake.classes.join(" "),
            mistake.score.map(|score| format!("{score:.3}")).unwrap_or_default(),
            bracketed(mistake),
            String::new(),
            mistake.why_no_score.clone(),
        ];
        sheet.write_record(cells.map(|cell| guarded(&cell).into_owned()))?;
    }
    Ok(sheet.into_inner()?)
}

fn words(passage: &str, marks: &[Range<usize>]) -> String {
    Vec::from_iter(marks.iter().map(|mark| String::from_iter(passage.chars().take(mark.end).skip(mark.start))))
        .join(" ")
}

/// The passage with `[[source]]` and `{{target}}` marked, since their words may occur in it twice.
fn bracketed(mistake: &Mistake) -> String {
    let (sides, mut text) = ([(&mistake.source, "[[", "]]"), (&mistake.target, "{{", "}}")], String::new());
    for (offset, character) in mistake.passage.chars().enumerate() {
        text.extend(sides.iter().filter(|side| side.0.iter().any(|mark| mark.start == offset)).map(|side| side.1));
        text.push(character);
        text.extend(sides.iter().filter(|side| side.0.iter().any(|mark| mark.end == offset + 1)).map(|side| side.2));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mistake(document: &str) -> Mistake {
        let mut mistake = Mistake::new("rc-sg", MistakeKind::FalseNegative, "=é pain,\n-2 days");
        mistake.source.push(9..16);
        mistake.target.push(3..7);
        (mistake.document, mistake.label) = (document.into(), "CONTAINS".into());
        mistake
    }

    #[test]
    fn the_sheet_marks_the_link_and_holds_no_formula() {
        let sheet = String::from_utf8(csv(&[&mistake("@n1")]).unwrap()).unwrap();
        let row = "rc-sg,false negative,'@n1,'-2 days,CONTAINS,pain,,,\"'=é {{pain}},\n[[-2 days]]\",,\n";
        assert_eq!(sheet, format!("{HEADER}\n{row}"));
    }

    #[test]
    fn verdicts_are_read_as_a_spreadsheet_saves_them() {
        let row = |document: &str, verdict: &str| {
            format!("{verdict};{document};rc-sg;false negative;CONTAINS;\"=é {{{{pain}}}},\r\n[[-2 days]]\"\r\n")
        };
        let rows = [row("8", "Model "), ";;;;;\r\n".into(), row("7", "GOLD"), row("9", ""), row("10", "hmm")].concat();
        let text = format!("Verdict;Document;Recipe;Kind;Label;Passage\r\n{rows}");
        let (marked, tabs) = (format!("\u{feff}{text}"), format!("\u{feff}{}", text.replace(';', "\t")));
        let utf16 = Vec::from_iter(tabs.encode_utf16().flat_map(u16::to_le_bytes));
        for bytes in [marked.into_bytes(), encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(), utf16] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(SHEET), bytes).unwrap();
            let sheets = Sheets::read(folder.path()).unwrap();
            let verdicts = ["007", "8", "9", "10", "11"].map(|document| sheets.verdict(&mistake(document)));
            assert_eq!(verdicts, [Some(Verdict::Gold), Some(Verdict::Model), None, Some(Verdict::Unknown), None]);
        }
    }

    #[test]
    fn a_sheet_saved_under_another_name_is_read_or_named() {
        let folder = tempfile::tempdir().unwrap();
        let (out, all) = (folder.path(), [mistake("a")]);
        fs::create_dir(out.join(Store::FOLDER)).unwrap();
        Sheets::read(out).unwrap().write(&all).unwrap();
        let (sheet, copy) = (fs::read_to_string(out.join(SHEET)).unwrap(), out.join("Errors (1).CSV"));
        fs::write(&copy, &sheet).unwrap();
        fs::write(out.join("errors.xlsx"), "PK").unwrap();
        let sheets = Sheets::read(out).unwrap();
        assert_eq!(sheets.unread, ["errors.xlsx"]);
        sheets.write(&all).unwrap();
        assert!(copy.exists());

        fs::write(&copy, sheet.replace("]]\",,", "]]\",gold,")).unwrap();
        let sheets = Sheets::read(out).unwrap();
        assert_eq!((sheets.verdict(&all[0]), sheets.unread.len()), (Some(Verdict::Gold), 0));
    }

    #[test]
    fn no_edited_sheet_is_replaced_and_a_further_one_has_only_new_links() {
        let folder = tempfile::tempdir().unwrap();
        let (out, all) = (folder.path(), ["a", "b", "c"].map(mistake));
        fs::create_dir(out.join(Store::FOLDER)).unwrap();
        for (count, name) in (1..).zip([SHEET, "errors.new.csv", "errors.new-2.csv"]) {
            Sheets::read(out).unwrap().write(&all[..count]).unwrap();
            let sheet = fs::read_to_string(out.join(name)).unwrap();
            assert_eq!(sheet.matches("rc-sg").count(), 1);
            fs::write(out.join(name), sheet.replace("]]\",,", "]]\",gold,")).unwrap();
        }
        Sheets::read(out).unwrap().write(&all).unwrap();
        assert_eq!((Sheets::read(out).unwrap().judged(), out.join("errors.new-3.csv").exists()), (3, false));
    }
}
