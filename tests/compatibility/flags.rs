//! The command line's subcommands and flags, without the words that explain them.

use std::collections::BTreeSet;

use expect_test::expect_file;
use regex::Regex;

use super::kept;
use crate::ward::Ward;

/// Each argument as the help spells it, with its aliases, its choices, and its default if that is a value.
fn arguments(help: &str) -> BTreeSet<String> {
    let entry = Regex::new(r"(?m)^ {2,6}([-<\[]\S*(?: \S+)*)(.*(?:\n {10}.*)*)").unwrap();
    let facts = Regex::new(r"\[(default: [^ \]]+|(alias|aliases|possible values): [^\]]+)\]").unwrap();
    let line = |found: regex::Captures| {
        let words = Vec::from_iter(found[2].split_whitespace()).join(" ");
        facts.find_iter(&words).fold(found[1].to_owned(), |line, fact| line + " " + fact.as_str())
    };
    entry.captures_iter(help).map(line).collect()
}

#[test]
fn the_flags_are_as_in_the_snapshot() {
    let (ward, mut listing) = (Ward::new(), String::new());
    let top = ward.run("-h", 0).out;
    let lines = top.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in BTreeSet::from_iter(names.filter(|name| !["", "help"].contains(name))) {
        let help = ward.run(&format!("{name} -h"), 0).out;
        let usage = help.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap();
        listing += &format!("{}\n", usage.replace(".exe", ""));
        listing.extend(arguments(&help).iter().map(|argument| format!("    {argument}\n")));
    }
    expect_file![kept("flags.txt")].assert_eq(&listing);
}
