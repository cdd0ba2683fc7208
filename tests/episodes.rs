//! `tlink timeline --to episodes`, over notes that repeat and contradict each other.

use crate::ward::{RULES, Ward, line};

const COURSES: &str = "episode start end status conflict";

/// The same from the notes, and from the table of their events in the opposite order.
fn courses(notes: &[(&str, &str)]) -> Vec<String> {
    let (ward, lines) = (Ward::new(), Vec::from_iter(notes.iter().map(|(date, text)| line(date, "p", date, text))));
    ward.write("notes.jsonl", lines.concat());
    ward.pipe(String::from_iter(lines.into_iter().rev()), &format!("extract - {RULES} -o events.csv"), 0);
    let printed = ward.run(&format!("timeline notes.jsonl {RULES} --to episodes"), 0);
    assert_eq!(ward.run("timeline events.csv --no-model --to episodes", 0).out, printed.out);
    printed.columns(COURSES)
}

#[test]
fn a_pasted_sentence_keeps_its_first_notes_date_through_small_edits() {
    let notes = [
        ("2024-03-20", "She was put on warfarin 2 weeks ago by the clinic for her valve."),
        (
            "2024-05-20",
            "She was put on warfarin 2 weeks ago by the clinic for her valve. Warfarin was stopped on 9 May.",
        ),
        ("2024-11-20", "She was put on warfarin 2 weeks ago by the clinic for her new valve."),
    ];
    assert_eq!(courses(&notes), ["1 2024-03-06 2024-05-09 ended false"]);
}

#[test]
fn a_stale_list_loses_to_a_stop_and_a_new_sentence_does_not() {
    let (start, stop) =
        (("2024-01-09", "Warfarin was started today."), ("2024-04-10", "Warfarin was stopped on 3 April."));
    assert_eq!(
        courses(&[start, stop, ("2024-07-01", "\nMedications: warfarin 5 mg.")]),
        ["1 2024-01-09 2024-04-03 ended true"]
    );
    assert_eq!(
        courses(&[start, stop, ("2024-07-01", "She is taking warfarin.")]),
        ["1 2024-01-09 2024-04-03 ended false", "2   ongoing false"]
    );
}

#[test]
fn a_restart_opens_a_second_episode_and_a_plan_counts_once_it_is_carried_out() {
    let notes = [
        ("2024-01-08", "Start warfarin today."),
        ("2024-08-01", "Warfarin was stopped on 4 July."),
        ("2024-10-01", "Restarted warfarin on 9 September."),
    ];
    assert!(courses(&notes[..1]).is_empty());
    assert_eq!(courses(&notes), ["1 2024-01-08 2024-07-04 ended false", "2 2024-09-09  unknown false"]);
}

#[test]
fn more_notes_win_and_a_correction_beats_them() {
    let mut notes = vec![
        ("2024-04-01", "The cough began in March 2024."),
        ("2024-04-08", "Her cough started on 12 March."),
        ("2024-09-01", "Cough developed in 2022."),
    ];
    assert_eq!(courses(&notes), ["1 2024-03-12  unknown true"]);
    notes.push(("2024-09-09", "Correction: the cough began on 12 February 2024."));
    assert_eq!(courses(&notes), ["1 2024-02-12  unknown true"]);
}

#[test]
fn a_users_heading_changes_a_date() {
    let ward = Ward::new();
    ward.write("n.jsonl", line("n", "p", "2024-05-10", "\n\nDocket:\nWarfarin on 20 June"));
    ward.write("cues.txt", "[heading plan]\ndocket\n");
    let dates =
        |flags: &str| ward.run(&format!("extract n.jsonl {RULES} --to csv {flags}"), 0).columns("standing date");
    assert_eq!([dates(""), dates("--cues cues.txt")], [["happened 2023-06-20"], ["planned 2024-06-20"]]);
}
