//! Tags standard input: one sentence a line, with spaces between its words.

use std::io::{self, Write};

use tlink_tagger::Tagger;

fn main() -> io::Result<()> {
    let mut out = io::stdout().lock();
    for line in io::stdin().lines() {
        let line = line?;
        let words: Vec<&str> = line.split_whitespace().collect();
        let tags = Tagger::english().tag(&words);
        let tagged: Vec<String> = words.iter().zip(tags).map(|(word, tag)| format!("{word}/{tag}")).collect();
        writeln!(out, "{}", tagged.join(" "))?;
    }
    Ok(())
}
