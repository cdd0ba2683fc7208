//! Prints a corpus's CONTAINS links as a table: `cargo run --example contains -- CORPUS [TEXT_FOLDER]`.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use anafora_reader::thyme::{Label, View};
use anafora_reader::{Entity, find_documents};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let corpus = arguments.next().ok_or("usage: contains CORPUS [TEXT_FOLDER]")?;
    let text_folder = arguments.next();
    let mut out = io::stdout().lock();
    for mut document in find_documents(corpus)? {
        if let Some(folder) = &text_folder {
            document.text = document.find_text(folder);
        }
        let text = document.read_text()?;
        let words = |entity: &Entity| match text.as_ref().and_then(|text| text.words(&entity.spans)) {
            Some(words) => words.replace(char::is_whitespace, " "),
            None => entity.id.to_string(),
        };
        for file in &document.annotations {
            let (data, annotator) = (file.read()?, file.annotator.as_deref().unwrap_or_default());
            for link in View::new(&data).links.iter().filter(|link| link.label == Label::Contains) {
                writeln!(out, "{}\t{annotator}\t{}\t{}", document.name, words(link.source), words(link.target))?;
            }
        }
    }
    Ok(())
}
