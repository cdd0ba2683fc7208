//! Prints the normalised words of standard input, one sentence a line.

use std::io::{self, Write};

use tlink_text::{normalize, sentences, tokenize};

fn main() -> io::Result<()> {
    let text = io::read_to_string(io::stdin())?;
    let tokens = tokenize(&text);
    let mut out = io::stdout().lock();
    for sentence in sentences(&text, &tokens) {
        let words = tokens[sentence.begin..sentence.end].iter().map(|token| normalize(token.text(&text)));
        writeln!(out, "{}", words.filter(|word| word != "\n").collect::<Vec<_>>().join(" "))?;
    }
    Ok(())
}
