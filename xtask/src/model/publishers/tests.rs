use std::collections::HashSet;

use tempfile::TempDir;

use super::labelled::VAERS_TABLES;
use super::notes::MTS_TABLES;
use super::*;

/// A set with an invented list and checkout. The checkout exists, so nothing is fetched.
struct Invented {
    set: Set<'static>,
    folder: TempDir,
}

impl Invented {
    fn new(name: &str, list: &str) -> Self {
        let set = SETS.into_iter().find(|set| set.name() == name).unwrap();
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(format!("{name}.txt")), list).unwrap();
        Self { set, folder }
    }

    fn publish(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(self.set.name()).join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn obtain(&self) -> Result<PathBuf> {
        let folder = self.folder.path();
        self.set.obtain(folder, folder, &folder.join("data"))
    }

    fn text(&self) -> String {
        fs::read_to_string(self.obtain().unwrap()).unwrap()
    }

    fn error(&self) -> String {
        self.obtain().unwrap_err().root_cause().to_string()
    }
}

#[test]
fn case_reports_go_to_their_parts_and_unlisted_ones_stay_behind() {
    let invented = Invented::new("maccrobat", "[train]\n1\n[dev]\n2\n");
    for path in ["a/1.txt", "a/1.ann", "a/b/2.txt", "a/b/2.ann", "a/3.txt", "a/3.ann", ".git/1.txt"] {
        invented.publish(path, path);
    }
    let folder = invented.obtain().unwrap();
    let expected = ["dev/2.ann", "dev/2.txt", "train/1.ann", "train/1.txt"].map(|path| folder.join(path));
    assert_eq!(checkout::files(&folder).unwrap(), expected);
    assert_eq!(fs::read_to_string(folder.join("train/1.txt")).unwrap(), "a/1.txt");
}

#[test]
fn a_set_takes_its_name_only_when_whole_and_then_stays() {
    let invented = Invented::new("maccrobat", "[train] 1");
    invented.publish("1.txt", "Rash.");
    assert_eq!(invented.error(), "the publisher's copy lacks 1.ann");
    assert!(!invented.folder.path().join("data/maccrobat").exists());

    invented.publish("1.ann", "");
    invented.obtain().unwrap();
    invented.publish("1.txt", "Cough.");
    assert_eq!(fs::read_to_string(invented.obtain().unwrap().join("train/1.txt")).unwrap(), "Rash.");
}

#[test]
fn each_table_keeps_the_rows_of_the_listed_reports() {
    let invented = Invented::new("vaers", "[train] 3-1 1-1 [dev] 4-1");
    let rows = "VAERS_ID,TEXT\r\n3-1,\"a, b\"\r\n2-1,c\r\n1-1,d\r\n3-1,e\r\n";
    VAERS_TABLES.iter().for_each(|name| invented.publish(name, rows));
    assert_eq!(invented.error(), format!("the publisher's copy lacks 4-1 in {}", VAERS_TABLES[0]));

    VAERS_TABLES.iter().for_each(|name| invented.publish(name, format!("{rows}4-1,f\r\n")));
    let folder = invented.obtain().unwrap();
    for name in VAERS_TABLES {
        let read = |part: &str| fs::read_to_string(folder.join(part).join(name)).unwrap();
        assert_eq!(read("train"), rows.replace("2-1,c\r\n", ""));
        assert_eq!(read("dev"), "VAERS_ID,TEXT\r\n4-1,f\r\n");
    }
}

#[test]
fn visit_notes_follow_the_list_and_keep_their_line_ends() {
    let invented = Invented::new("aci-bench", "C A");
    invented.publish("a/metadata.csv", "encounter_id,age\nA,40\n");
    assert_eq!(invented.error(), "the publisher's copy has no table with the columns encounter_id and note");
    invented.publish("a/train.csv", "\u{feff}encounter_id,note\r\nA,\"Rash.\r\n\"\r\nB,Fever.\r\n");
    assert_eq!(invented.error(), "the publisher's copy lacks C");
    invented.publish("valid.csv", "note,encounter_id\nCough.,C\n");
    assert_eq!(invented.text(), "{\"id\": \"C\", \"text\": \"Cough.\"}\n{\"id\": \"A\", \"text\": \"Rash.\\n\"}\n");
}

#[test]
fn a_section_is_named_by_its_table_its_row_and_its_header() {
    let invented = Invented::new("mts-dialog", "2-1-FAM-SOCHX");
    for (place, name) in MTS_TABLES.into_iter().enumerate() {
        invented.publish(name, format!("ID,section_header,section_text\n0,CC,Rash.\n1,FAM/SOCHX,{place} sons. \n"));
    }
    assert_eq!(invented.text(), "{\"id\": \"2-1-FAM-SOCHX\", \"text\": \"2 sons.\"}\n");
}

#[test]
fn a_consultation_is_named_by_its_file() {
    let invented = Invented::new("primock57", "b");
    invented.publish("notes/a.json", "never read");
    invented.publish("notes/b.json", r#"{"day": 1, "note": "Wheeze \n"}"#);
    assert_eq!(invented.text(), "{\"id\": \"b\", \"text\": \"Wheeze \\n\"}\n");
}

#[test]
fn narratives_are_decoded_from_windows_1252() {
    let invented = Invented::new("vaers-2003-2006", "7");
    invented.publish("data/2006VAERSDATA.CSV", b"VAERS_ID,SYMPTOM_TEXT\r\n6\r\n7,38\x9639\xb0C\r\n");
    assert_eq!(invented.text(), "{\"id\": \"7\", \"text\": \"38–39°C\"}\n");
}

#[test]
fn every_set_has_a_list_that_repeats_no_id() {
    for (set, count) in SETS.iter().zip([145, 754, 202, 1631, 51, 2500]) {
        let list = fs::read_to_string(crate::root().join(format!("data/splits/{}.txt", set.name()))).unwrap();
        let ids = Vec::from_iter(list.split_whitespace().filter(|word| !word.starts_with('[')));
        assert_eq!([ids.len(), ids.iter().collect::<HashSet<_>>().len()], [count; 2], "{}", set.name());
    }
}
