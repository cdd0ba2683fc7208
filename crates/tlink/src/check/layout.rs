//! The report's lines and tables, as plain text.

use std::fmt::{self, Display};

/// Escapes control characters, so that a name from a user's file cannot start a line or drive the terminal.
pub fn inert(text: impl Display) -> String {
    let mut safe = String::new();
    for c in text.to_string().chars() {
        if c.is_control() { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// "1 link", "2 links".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Writes an empty line, a title with the headings of the columns, and named rows of numbers. Nothing if no rows.
pub fn table<const N: usize>(
    f: &mut fmt::Formatter,
    title: &str,
    headings: [&str; N],
    rows: impl IntoIterator<Item = (String, [usize; N])>,
) -> fmt::Result {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_some() {
        write!(f, "\n{title:<40}")?;
        headings.iter().try_for_each(|heading| write!(f, " {heading:>8}"))?;
        writeln!(f)?;
    }
    for (name, numbers) in rows {
        write!(f, "  {:<38}", inert(name))?;
        numbers.iter().try_for_each(|number| write!(f, " {number:>8}"))?;
        writeln!(f)?;
    }
    Ok(())
}
