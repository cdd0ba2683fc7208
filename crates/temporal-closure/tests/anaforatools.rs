//! The closure and the duplicates of random graphs, against anaforatools itself.

use std::collections::BTreeSet;
use std::process::Command;

use temporal_closure::{Closure, Link, Table};

#[test]
#[ignore = "needs TLINK_PYTHON"]
fn random_graphs_close_as_in_anaforatools() {
    let python = std::env::var_os("TLINK_PYTHON").expect("TLINK_PYTHON names an interpreter with anaforatools");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/random_closures.py");
    let output = Command::new(python).arg(script).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let cases = String::from_utf8(output.stdout).unwrap();
    assert!(cases.lines().count() >= 1_000);

    let table = Table::anaforatools();
    for case in cases.lines() {
        let [given, distinct, closed] = case.split('|').collect::<Vec<_>>()[..] else { panic!("{case}") };
        let links: Vec<Link> = triples(given).map(|(a, name, b)| Link::new(a, table.get(name).unwrap(), b)).collect();
        let canonical: BTreeSet<Link> = links.iter().map(|link| link.canonical()).collect();
        assert_eq!(canonical.len().to_string(), distinct, "{given}");

        let closure = Closure::new(links);
        let mut found: Vec<_> = closure.iter(&table).collect();
        found.sort_unstable();
        assert_eq!(found, triples(closed).collect::<Vec<_>>(), "{given}");
    }
}

fn triples(list: &str) -> impl Iterator<Item = (usize, &str, usize)> {
    list.split(',').map(|link| {
        let [source, name, target] = link.split(' ').collect::<Vec<_>>()[..] else { panic!("{link}") };
        (source.parse().unwrap(), name, target.parse().unwrap())
    })
}
