//! Counts a corpus's links by label, whatever its format.

use std::collections::BTreeMap;

use tlink_formats::{ReadOptions, read};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: labels PATH")?;
    let mut counts = BTreeMap::<String, usize>::new();
    for parsed in read(path, &ReadOptions::default())? {
        let parsed = parsed?;
        parsed.findings.iter().for_each(|finding| eprintln!("{finding}"));
        parsed.document.relations.into_iter().for_each(|link| *counts.entry(link.label).or_default() += 1);
    }
    counts.iter().for_each(|(label, count)| println!("{count:>8}  {label}"));
    Ok(())
}
