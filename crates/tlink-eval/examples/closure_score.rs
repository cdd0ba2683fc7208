//! Scores the TLINKs of one Anafora file against another's, under closure.

use anafora_reader::Data;
use tlink_eval::anafora::Comparison;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [reference, predicted] = &paths[..] else { return Err("usage: closure_score GOLD.xml OUT.xml".into()) };
    let (reference, predicted) = (Data::read(reference)?, Data::read(predicted)?);

    let mut comparison = Comparison::default();
    comparison.include = vec!["TLINK:Type".into()];
    comparison.closure = true;
    for row in comparison.compare(&(&reference).into(), &(&predicted).into())?.rows {
        let (name, counts) = (row.name.join(":"), row.counts);
        println!("{name:24} P {:.3}  R {:.3}  F1 {:.3}", counts.precision(), counts.recall(), counts.f1());
    }
    Ok(())
}
