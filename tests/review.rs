//! From notes to a sample, and from verdicts to accuracy and corrections.

use serde_json::Value;

use crate::ward::{RULES, Ward, line};

fn ward() -> Ward {
    let ward = Ward::new();
    let notes = [
        line("a1", "a", "2024-05-10", "He started warfarin on 3 May. No fever."),
        line("b1", "b", "2024-01-20", "Fever began on 2 January. Cough began in December 2023."),
        line("c1", "c", "2024-01-20", "Well."),
    ];
    ward.write("notes.jsonl", notes.concat());
    ward.run(&format!("timeline notes.jsonl {RULES} -o dates.csv"), 0);
    ward
}

fn questions(ward: &Ward, flags: &str) -> Vec<Value> {
    let page = ward.run(&format!("review {flags} {RULES} -o -"), 0).out;
    let block = page.split("id=\"sample\">").nth(1).unwrap().split("</script>").next().unwrap();
    serde_json::from_str::<Value>(block).unwrap()["questions"].as_array().unwrap().clone()
}

#[test]
fn a_sample_has_every_stratum_and_its_weights_add_up_to_the_population() {
    let ward = ward();
    let drawn = questions(&ward, "notes.jsonl --sample 4");
    for (stratum, size) in [("dated", 3.0), ("undated", 1.0), ("unmentioned", 5.0)] {
        let weights = drawn.iter().filter(|own| own["stratum"] == stratum).map(|own| own["weight"].as_f64().unwrap());
        assert_eq!(weights.sum::<f64>(), size, "{stratum}");
    }
    ward.write("backwards.jsonl", String::from_iter(ward.text("notes.jsonl").split_inclusive('\n').rev()));
    assert_eq!(questions(&ward, "backwards.jsonl --sample 4"), drawn);
    assert_ne!(questions(&ward, "notes.jsonl --sample 4 --seed 1"), drawn);
    assert_eq!(questions(&ward, "notes.jsonl").len(), 9);
}

#[test]
fn a_typed_table_scores_alike_however_it_was_saved() {
    let ward = ward();
    ward.run(&format!("timeline notes.jsonl {RULES} --to episodes -o episodes.csv"), 0);
    ward.write("clean.csv", "patient,concept,first\na,warfarin,2024-05-13\nb,fever,\nb,cough,2023-12\nc,cough,2020\n");
    let typed = "\u{feff}Chart review\r\nPatient ID;Concept;First\r\na;Warfarin;13/05/2024\r\n\r\nb;FEVER;never\r\nb;cough;Dec 2023\r\nc;cough;2020\r\n";
    ward.write("typed.csv", typed);
    for flags in ["-r clean.csv -p dates.csv", "-r typed.csv -p episodes.csv"] {
        let scores: Value =
            serde_json::from_str(&ward.run(&format!("evaluate {flags} --tolerance 10 --json"), 0).out).unwrap();
        let all =
            ["ppv", "sensitivity", "exact", "within"].map(|name| scores["groups"][0][name]["value"].as_f64().unwrap());
        assert_eq!(all, [2.0 / 3.0, 2.0 / 3.0, 0.5, 1.0], "{flags}");
    }
    assert!(ward.run("evaluate -r clean.csv --with-reviewer typed.csv", 0).out.contains("kappa 1.00"));
}

#[test]
fn weights_count_and_unsettled_rows_pass_theirs_on() {
    let ward = ward();
    let rows =
        ["a,warfarin,accepted,2024-05-03,dated,3", "b,fever,unsure,,dated,3", "c,cough,corrected,,unmentioned,18"];
    ward.write("verdicts.csv", format!("patient,concept,verdict,first,stratum,weight\n{}\n", rows.join("\n")));
    let scores: Value = serde_json::from_str(&ward.run("evaluate -r verdicts.csv -p dates.csv --json", 0).out).unwrap();
    assert_eq!((&scores["unsettled"], &scores["groups"][0]["sensitivity"]["value"]), (&1.into(), &0.25.into()));
}

#[test]
fn corrections_hold_in_every_form_and_a_stray_one_is_reported() {
    let ward = ward();
    ward.write(
        "typed.csv",
        "patient,concept,first\na,Warfarin,2024-04\nb,fever,never\nc,cough,2020\nz,cough,2020\nb,gout,2020\n",
    );
    let run = |to: &str| ward.run(&format!("timeline notes.jsonl {RULES} --corrections typed.csv --to {to}"), 0);
    let printed = run("csv");
    let expected = [
        "a fever   ",
        "a warfarin 2024-04 reviewed ",
        "b cough 2023-12 stated b1",
        "b fever  reviewed ",
        "c cough 2020 reviewed ",
    ];
    assert_eq!(printed.columns("patient concept first first_basis first_note"), expected);
    assert!(printed.log.contains("typed.csv:5: the verdict matches nothing") && printed.log.contains("typed.csv:6:"));
    assert_eq!(run("episodes").columns("patient start"), ["a 2024-04", "b 2023-12", "c 2020"]);
    assert!(run("html").out.contains("from Apr 2024"));
}

#[test]
fn an_edit_to_the_date_of_an_event_is_not_ignored() {
    let ward = ward();
    let events = ward.run(&format!("extract notes.jsonl {RULES} --to csv"), 0).out;
    ward.write("events.csv", events.replace("happened,2024-05-03", "happened,2024-04-03"));
    assert!(ward.run("timeline events.csv --no-model", 3).log.contains("--corrections"));
}

#[test]
#[cfg(feature = "english")]
fn notes_corrected_in_brat_keep_their_patients_and_teach_the_ready_made_model() {
    let ward = Ward::new();
    let note = |number: usize| {
        let text = format!("We gave the blue one at {number} am.");
        let event =
            serde_json::json!({"id": "e", "type": "EVENT", "spans": [[12, 20]], "properties": {"Kind": "drug"}});
        serde_json::json!({"id": number.to_string(), "patient": (number / 2).to_string(), "date": "2024-05-10", "text": text, "entities": [event]}).to_string() + "\n"
    };
    ward.write("notes.jsonl", String::from_iter((0..8).map(note)));
    ward.run("convert notes.jsonl --to brat -o brat", 0);
    let again = ward.run("convert brat --to jsonl -o -", 0).notes().remove(3);
    assert_eq!([&again["patient"], &again["date"]], ["1", "2024-05-10"]);
    let log = ward.run("train brat --start-from ready -o ours", 0).log;
    assert!(log.contains("On 2 held-out notes, entities got better"), "{log}");
    assert_eq!(
        ward.pipe("We gave the blue one.", "extract - -m ours --to csv --kind drug", 0).columns("words"),
        ["blue one"]
    );
}
