//! Choices about reading and writing.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use regex::Regex;

use crate::table::Quoting;
use crate::{DateOrder, Format, Result, UnknownName};

/// How to read a path. The default recognises the format and expects UTF-8.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Read only this format.
    pub format: Option<Format>,
    /// The encoding of texts, brat files, tables and JSON. XMI and Anafora's XML declare their own.
    pub encoding: Encoding,
    /// Where the texts are, if they are not beside their annotations.
    pub text_dir: Option<PathBuf>,
    /// Read only the Anafora files whose names match.
    pub xml_name_regex: Option<Regex>,
    /// Read annotations whose text is missing, as documents with an empty text. See
    /// [`Parsed::has_text`](crate::Parsed::has_text).
    ///
    /// This is for work that needs only the offsets, such as scoring. So an entity that quotes other words than its
    /// text has is then reported but kept.
    pub allow_missing_text: bool,
    /// Give each of a document's Anafora files as a document of its own, all with one id. By default it is an error
    /// to have more than one.
    pub every_annotation_file: bool,
    /// How the offsets in Anafora and brat files count.
    pub counting: Counting,
    /// The columns of a table, or the keys of JSON.
    pub columns: Columns,
    /// Read only the rows or JSON objects in which each of these columns has this value, in any letter case.
    pub row_conditions: Vec<(String, String)>,
    /// Other columns or keys, whose values each document gets as [`kept`](tlink_document::Document::kept).
    pub kept: Vec<String>,
    /// How to read a date such as 01/02/2024.
    pub date_order: Option<DateOrder>,
    /// What a quotation mark means in a table. By default it is CSV's, and a table that looks otherwise is refused.
    pub quoting: Option<Quoting>,
    /// Read a corpus to learn from: beside annotated documents, pass over bare notes, tables and `.json` files, which
    /// would count as notes in which nothing is to be found. Files in no known format get only a warning.
    pub annotated_only: bool,
    /// Leave every id as it is. By default, a note that names no patient gets a suffix if an earlier one has its id.
    pub keep_ids: bool,
    /// Take the patient of a note that names none from its folder: the one just below the path that is read.
    pub patient_from_folder: bool,
    /// Files in the folder that are no notes, such as a list of terms.
    pub excluded: Vec<PathBuf>,
}

impl ReadOptions {
    /// The default, for a corpus of annotated notes: see [`annotated_only`](Self::annotated_only).
    pub fn corpus() -> Self {
        Self { annotated_only: true, ..Self::default() }
    }
}

/// The headings of a table's columns, or the keys of JSON. Any that is not given is looked for under its usual names,
/// and `none` says that there is no such column.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Columns {
    /// The note.
    pub text: Option<String>,
    /// The note's id.
    pub id: Option<String>,
    /// The note's date.
    pub date: Option<String>,
    /// The patient's id.
    pub patient: Option<String>,
}

/// A character encoding. It parses from a WHATWG label, such as `latin1`, `windows-1252` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl Encoding {
    /// The text of a small file, such as a list of terms, with line feeds alone.
    ///
    /// Such a file is typed in an editor, and the notes that it goes with come from a database. So this encoding, which
    /// is the notes', holds only for a file that is not UTF-8.
    pub fn read(self, path: &Path) -> Result<String> {
        crate::decode::side_file(path, self)
    }
}

impl FromStr for Encoding {
    type Err = UnknownName;

    fn from_str(label: &str) -> Result<Self, UnknownName> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or(UnknownName("an encoding such as utf-8, latin1, windows-1252 or utf-16le"))
    }
}

/// How a file's offsets depart from counting every code point of its text.
///
/// It parses from any of `utf16`, `lf`, `crlf` and `no-bom`, joined by commas, or from `code-points`. By default,
/// each file is read as code points unless its spans clearly show another counting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counting {
    /// A character outside the Basic Multilingual Plane counts as two.
    pub utf16: bool,
    /// The offsets are for the text with LF line ends, which the document gets.
    pub skip_cr: bool,
    /// The offsets are for the text with CRLF line ends, which the document gets.
    pub add_cr: bool,
    /// The offsets are for the text without its byte-order mark, which is removed.
    pub skip_bom: bool,
    /// The user has said how the offsets count, so no other way is tried.
    pub stated: bool,
}

impl FromStr for Counting {
    type Err = UnknownName;

    fn from_str(names: &str) -> Result<Self, UnknownName> {
        let mut counting = Self { stated: true, ..Self::default() };
        for name in names.split(',') {
            match name {
                "utf16" => counting.utf16 = true,
                "lf" if !counting.add_cr => counting.skip_cr = true,
                "crlf" if !counting.skip_cr => counting.add_cr = true,
                "no-bom" => counting.skip_bom = true,
                "code-points" => {}
                _ => return Err(UnknownName("code-points, or any of utf16, lf or crlf, and no-bom, joined by commas")),
            }
        }
        Ok(counting)
    }
}

/// How to write documents.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WriteOptions {
    /// Replace files that exist. Other files in an output folder stay.
    pub force: bool,
    /// The annotator in Anafora's file names and ids. The default is `gold`.
    pub annotator: String,
    /// Count Anafora's offsets in UTF-16 units, as its web pages do, and not in code points, as anaforatools does.
    pub utf16: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { force: false, annotator: "gold".into(), utf16: false }
    }
}

impl WriteOptions {
    /// Whether `name` can be an annotator. Anafora splits file names at `.` and ids at `@`.
    pub fn is_annotator(name: &str) -> bool {
        (1..=32).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
    }
}
