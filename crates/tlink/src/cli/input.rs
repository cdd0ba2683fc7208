//! The flags that say how to read documents.

use std::path::PathBuf;

use clap::Args;
use tlink_formats::{Counting, DateOrder, Encoding, Format, Quoting, ReadOptions, Regex};

/// How to read a PATH. `-x` and `-t` are spelt as in anaforatools.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading")]
pub struct Input {
    /// Read only this format: anafora, brat, xmi, jsonl, csv, tsv, parquet or text [default: recognised]
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<Format>,
    /// Read only the Anafora files whose names match, such as Temporal-Relation
    #[arg(short = 'x', long, value_name = "REGEX")]
    pub xml_name_regex: Option<Regex>,
    /// The folder of the texts, if they are not beside their annotations
    #[arg(short = 't', long = "text", value_name = "DIR")]
    pub text_dir: Option<PathBuf>,
    /// The encoding of texts and tables, such as latin1, windows-1252 or utf-16le
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    pub encoding: Encoding,
    /// How Anafora and brat offsets count: code-points, or any of utf16, lf, crlf and no-bom joined by commas
    /// [default: code points, unless a file clearly shows otherwise]
    #[arg(long, value_name = "HOW")]
    pub offsets: Option<Counting>,
    /// The column of a table, or the key of JSON, that holds the note
    #[arg(long, value_name = "NAME")]
    pub text_column: Option<String>,
    /// The column that holds the note's id
    #[arg(long, value_name = "NAME")]
    pub id_column: Option<String>,
    /// The column that holds the note's date, or none
    #[arg(long, value_name = "NAME")]
    pub date_column: Option<String>,
    /// The column that holds the patient's id, or none
    #[arg(long, value_name = "NAME")]
    pub patient_column: Option<String>,
    /// Take the patient of a note that names none from its folder, the one just below PATH
    #[arg(long)]
    pub patient_from_folder: bool,
    /// What a quotation mark means in a table: csv ("" within quotes), backslash (\", as Spark and MySQL write) or none
    #[arg(long, value_name = "HOW")]
    pub quoting: Option<Quoting>,
    /// Read only the rows with this value, as in "CATEGORY=Discharge summary"; may be repeated
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = condition)]
    pub row_conditions: Vec<(String, String)>,
    /// How to read a date such as 01/02/2024: dmy, mdy or ymd [default: as the note and its table show]
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
}

impl Input {
    /// The flags as the library takes them.
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.format = self.from;
        options.xml_name_regex = self.xml_name_regex.clone();
        options.text_dir = self.text_dir.clone();
        options.encoding = self.encoding;
        options.counting = self.offsets.unwrap_or_default();
        options.columns.text = self.text_column.clone();
        options.columns.id = self.id_column.clone();
        options.columns.date = self.date_column.clone();
        options.columns.patient = self.patient_column.clone();
        options.row_conditions = self.row_conditions.clone();
        (options.quoting, options.patient_from_folder) = (self.quoting, self.patient_from_folder);
        options.date_order = self.date_order;
        options
    }
}

fn condition(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(column, value)| (column.into(), value.into())).ok_or("expected COLUMN=VALUE")
}
