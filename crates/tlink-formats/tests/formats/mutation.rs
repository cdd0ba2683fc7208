//! Damaged files never panic, and whatever is read from them can be written. `TLINK_MUTATIONS` sets how many to try.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::round_trip::awkward;
use crate::*;

const PIECES: &[&str] = &[
    "\n",
    "\r",
    "\t",
    " ",
    "\"",
    ",",
    ";",
    ":",
    "<",
    "&",
    "{",
    "]",
    "*",
    "#",
    "0",
    "-1",
    "T1",
    "E1",
    "é",
    "😀",
    "\u{feff}",
    "\0",
    "18446744073709551615",
    "null",
    "/",
    "May",
];

fn mutate(bytes: &mut Vec<u8>, random: &mut ChaCha8Rng) {
    let begin = random.random_range(0..=bytes.len());
    let end = (begin + random.random_range(0..12)).min(bytes.len());
    let piece = match random.random_range(0..8) {
        0 => Vec::new(),
        1 => vec![random.random()],
        2 | 3 => {
            bytes.iter().skip(random.random_range(0..=bytes.len())).take(random.random_range(1..40)).copied().collect()
        }
        _ => PIECES[random.random_range(0..PIECES.len())].into(),
    };
    bytes.splice(begin..if random.random() { begin } else { end }, piece);
}

fn fuzz(root: &Path, file: &str) {
    let rounds = std::env::var("TLINK_MUTATIONS").map_or(150, |rounds| rounds.parse::<usize>().unwrap());
    let (path, mut random, mut readable) = (root.join(file), ChaCha8Rng::seed_from_u64(7), 0);
    let original = fs::read(&path).unwrap();
    for _ in 0..rounds {
        let mut bytes = original.clone();
        (0..random.random_range(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
        fs::write(&path, bytes).unwrap();
        let reader = read(&path, &ReadOptions::default());
        for parsed in reader.into_iter().flatten().flatten() {
            readable += 1;
            let format = Format::WRITABLE[random.random_range(0..Format::WRITABLE.len())];
            let out = TempDir::new().unwrap();
            write_all(&out.path().join("out.jsonl"), format, [&parsed.document]);
            let back = read_all(out.path().join("out.jsonl"), &ReadOptions::default()).unwrap();
            let counts = |note: &Document| (note.text.lines().count(), note.relations.len());
            assert_eq!(counts(&back[0].document), counts(&parsed.document), "{format}: {:?}", findings(&back[0]));
        }
    }
    assert!(readable > 0, "no damaged file got as far as a writer");
}

#[test]
fn anafora() {
    let root = TempDir::new().unwrap();
    write_all(root.path(), Format::Anafora, [&awkward()]);
    fuzz(root.path(), "a note.1/a note.1.Temporal-Relation.gold.completed.xml");
}

#[test]
fn brat() {
    let root = TempDir::new().unwrap();
    write_all(root.path(), Format::Brat, [&awkward()]);
    let path = root.path().join("a note.1.ann");
    let more = "E1\tEVENT:T1 Theme:T2 Cause:E1\nN1\tReference T1 DB:1\tname\n*\tSame T1 T2 E1\nM1\tNegated E1\n";
    fs::write(&path, fs::read_to_string(&path).unwrap() + more).unwrap();
    fuzz(root.path(), "a note.1.ann");
}

#[test]
fn json() {
    let root = TempDir::new().unwrap();
    write_all(&root.path().join("n.json"), Format::Jsonl, [&awkward(), &awkward()]);
    fuzz(root.path(), "n.json");
}

#[test]
fn table() {
    let table = "Title\r\nid;date;text\r\n1;13 May 2024 10:30;\"a;\n\"\"b\"\"\"\r\n2;25/12/2023;c\r\n";
    fuzz(folder(&[("t.csv", table)]).path(), "t.csv");
}
