//! Lists the time expressions of the note on standard input: `times [NOTE-DATE] [day-first] < note.txt`.

use std::error::Error;
use std::io::{Write, read_to_string, stdin, stdout};

use tlink_document::TextIndex;
use tlink_time::{DateOrder, find};

fn main() -> Result<(), Box<dyn Error>> {
    let (mut date, mut order) = (None, DateOrder::MonthFirst);
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            "day-first" => order = DateOrder::DayFirst,
            _ => date = Some(argument.parse()?),
        }
    }
    let text = read_to_string(stdin())?;
    let index = TextIndex::new(&text);
    let mut out = stdout().lock();
    for timex in find(&text, date, order) {
        let words = index.slice(timex.span).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let (class, value) = (timex.class.as_str(), timex.value.unwrap_or_default());
        let modifier = timex.modifier.map_or("", |modifier| modifier.as_str());
        writeln!(out, "{}\t{}\t{words}\t{class}\t{value}\t{modifier}", timex.span.begin, timex.span.end)?;
    }
    Ok(())
}
