//! Runs over many notes: order, bad notes, pipes, and going on after a kill.

use std::io::{BufRead, BufReader, Read, Write};
use std::thread;

use crate::ward::{RULES, SECRET, Ward, line, numbered};

fn notes(count: usize) -> String {
    (0..count).map(numbered).collect()
}

/// Feeds a run these notes and kills it once it has finished them. It cannot end by itself, since its input stays open.
fn kill_after(ward: &Ward, notes: &str, arguments: &str) {
    let mut child = ward.start(arguments);
    let mut input = child.stdin.take().unwrap();
    // Notes are taken in order, so the warning about this line comes after the others have been saved.
    input.write_all(format!("{notes}broken\n").as_bytes()).unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|said| said.unwrap().contains("passed over")));
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn the_order_and_the_bytes_do_not_depend_on_the_threads() {
    let ward = Ward::new();
    let long = line("long", "p", "2024-05-10", &"Cough since March. ".repeat(300));
    ward.write("notes.jsonl", long + &notes(200));
    let [one, many] = [1, 5].map(|threads| ward.run(&format!("extract notes.jsonl {RULES} --threads {threads}"), 0));
    assert_eq!(many.ids()[1..], Vec::from_iter((0..200).map(|number| format!("n{number}"))));
    assert_eq!((one.out, one.log), (many.out, String::new()));
}

#[test]
fn a_killed_run_goes_on_and_ends_with_the_same_bytes() {
    let ward = Ward::new();
    let runs = [
        ("extract", "a.jsonl"),
        ("extract", "a.csv.gz"),
        ("extract --to brat", "brat"),
        ("extract --to xmi", "xmi"),
        ("timeline", "t.csv"),
        ("timeline", "t.html"),
    ];
    for (command, out) in runs {
        let arguments = format!("{command} - {RULES} -o {out}");
        ward.pipe(notes(20), &format!("{command} - {RULES} -o whole-{out}"), 0);
        kill_after(&ward, &notes(5), &arguments);
        kill_after(&ward, &notes(12), &arguments);
        assert!(!ward.path(out).exists(), "{out}");
        let log = ward.pipe(notes(20), &arguments, 0).log;
        assert!(log.contains("going on after the 12 notes"), "{out}: {log}");
        assert!(ward.bytes(out) == ward.bytes(&format!("whole-{out}")), "{out}");
        assert!(!ward.path(&format!("{out}.partial")).exists(), "{out}");
    }
    let mut unzipped = String::new();
    let zipped = std::fs::File::open(ward.path("a.csv.gz")).unwrap();
    flate2::read::MultiGzDecoder::new(zipped).read_to_string(&mut unzipped).unwrap();
    assert_eq!(unzipped, ward.pipe(notes(20), &format!("extract - {RULES} --to csv"), 0).out);
}

#[test]
fn a_changed_note_option_or_term_is_never_served_old_output() {
    let (ward, same) = (Ward::new(), notes(10));
    let changed = same.replace("since 5 March", "since 6 March");
    let cases = [
        (&changed, "", None, "going on after the 4 notes"),
        (&notes(3), "", None, "going on after the 3 notes"),
        (&same, "--show-text", None, "starting afresh"),
        (&same, "--date-order dmy", None, "starting afresh"),
        (&same, "", Some("concept,term\ntussis,cough\n"), "starting afresh"),
    ];
    for (input, flags, terms, expected) in cases {
        kill_after(&ward, &same, &format!("extract - {RULES} -o out.csv --force"));
        terms.inspect(|terms| ward.write("terms.csv", terms));
        let log = ward.pipe(input.clone(), &format!("extract - {RULES} -o out.csv --force {flags}"), 0).log;
        assert!(log.contains(expected), "{flags}: {log}");
        assert_eq!(
            ward.text("out.csv"),
            ward.pipe(input.clone(), &format!("extract - {RULES} --to csv {flags}"), 0).out
        );
    }
}

#[test]
fn a_run_that_fails_to_start_spares_the_earlier_work() {
    let (ward, arguments) = (Ward::new(), format!("{RULES} -o out.jsonl"));
    kill_after(&ward, &notes(6), &format!("extract - {arguments}"));
    ward.write("headless.csv", "a,b\n1,2\n");
    ward.run(&format!("extract absent.jsonl {arguments}"), 1);
    ward.run(&format!("extract headless.csv {arguments} --date 2020-01-01"), 1);
    ward.write("notes.jsonl", notes(8));
    assert!(ward.run(&format!("extract notes.jsonl {arguments}"), 0).log.contains("going on after the 6 notes"));
}

#[test]
fn bad_notes_are_listed_and_passed_over() {
    let ward = Ward::new();
    let lines = [
        format!("{{\"text\": \"{SECRET}\n").into_bytes(),
        numbered(1).into(),
        [b"{\"text\": \"\xff", SECRET.as_bytes(), b"\"}\n"].concat(),
        line("undatable", "p", "2024-02-30", "Cough.").into(),
        line("huge", "p", "2024-05-10", &"x".repeat(3 << 20)).into(),
        line("undated", "p", "NULL", "Cough.").into(),
        numbered(2).into(),
    ];
    ward.write("notes.jsonl", lines.concat());
    let printed = ward.run(&format!("extract notes.jsonl {RULES}"), 3);
    assert_eq!(printed.ids(), ["n1", "undated", "n2"]);
    for expected in ["notes.jsonl:1: ", "notes.jsonl:3: ", "notes.jsonl:4: ", "notes.jsonl:5: ", "4 notes"] {
        assert_eq!(printed.log.matches(expected).count(), 1, "{expected}: {}", printed.log);
    }

    ward.write("folder/a.txt", b"caf\xe9");
    ward.write("folder/b.txt", "Cough.");
    let printed = ward.run(&format!("extract folder {RULES}"), 3);
    assert!(printed.ids() == ["b"] && printed.log.contains("a.txt:1: not UTF-8"), "{}", printed.log);
}

#[test]
fn no_usable_note_is_an_error_and_leaves_nothing() {
    let ward = Ward::new();
    ward.write("headless.csv", format!("{SECRET},2\n"));
    ward.write("unclear.csv", "date,text\n01/02/2024,Cough\n03/04/2024,Fever\n");
    for (input, expected, warnings) in [("headless.csv", "--text-column", 0), ("unclear.csv", "--date-order", 0)] {
        let log = ward.run(&format!("extract {input} {RULES} -o out.csv"), 1).log;
        assert!(log.lines().last().is_some_and(|last| last.starts_with("error: ") && last.contains(expected)), "{log}");
        assert_eq!(log.matches("warning: ").count(), warnings, "{log}");
        assert!(!ward.path("out.csv").exists() && !ward.path("out.csv.partial").exists());
    }
}

#[test]
fn each_line_is_answered_before_the_next_comes() {
    let ward = Ward::new();
    let mut child = ward.start(&format!("extract - {RULES}"));
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for number in 0..3 {
        input.write_all(numbered(number).as_bytes()).unwrap();
        assert!(output.next().unwrap().unwrap().starts_with(&format!("{{\"id\":\"n{number}\"")));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_a_run_with_success() {
    let ward = Ward::new();
    for format in ["jsonl", "csv"] {
        let mut child = ward.start(&format!("extract - {RULES} --to {format}"));
        let mut input = child.stdin.take().unwrap();
        let feeder =
            thread::spawn(move || (0..20_000).try_for_each(|number| input.write_all(numbered(number).as_bytes())));
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]), "{format}");
        assert!(feeder.join().unwrap().is_err(), "{format}: it read on to the end");
    }
}

#[test]
fn one_run_at_a_time_writes_an_output_and_only_force_replaces_it() {
    let (ward, arguments) = (Ward::new(), format!("extract - {RULES} -o out.jsonl"));
    let mut first = ward.start(&arguments);
    first.stdin.as_mut().unwrap().write_all((notes(1) + "broken\n").as_bytes()).unwrap();
    let mut log = BufReader::new(first.stderr.take().unwrap()).lines();
    assert!(log.any(|said| said.unwrap().contains("passed over")));
    assert!(ward.pipe(notes(2), &arguments, 1).log.contains("another run"));
    assert_eq!(first.wait().unwrap().code(), Some(3));

    assert!(ward.pipe(notes(2), &arguments, 1).log.contains("--force"));
    assert_eq!(ward.text("out.jsonl").lines().count(), 1);
    ward.pipe(notes(2), &format!("{arguments} --force"), 0);
    assert_eq!(ward.text("out.jsonl").lines().count(), 2);
}
