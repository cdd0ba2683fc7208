//! Prints what the rules say of each mention of the user's terms: `judge TERMS.csv NOTE.txt [CUES.txt]`.

use std::error::Error;
use std::{env, fs};

use tlink_cues::{Cues, Terms};
use tlink_document::Document;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [terms, note, extra @ ..] = &arguments[..] else {
        return Err("usage: judge TERMS.csv NOTE.txt [CUES.txt]".into());
    };
    let mut cues = Cues::english();
    extra.iter().try_for_each(|path| cues.extend(path))?;
    let mut document = Document::new("note", fs::read_to_string(note)?);
    Terms::read(terms)?.mark(&mut document);

    let index = document.index();
    for (event, properties) in cues.defaults(&document) {
        let event = &document.entities[event];
        let values: Vec<_> = event.properties.iter().chain(properties.iter()).map(|(_, value)| value).collect();
        println!("{:?}\t{}", index.words(&event.spans).unwrap_or_default(), values.join("\t"));
    }
    Ok(())
}
