//! Each corpus's layout, on files made here.

use std::fs;
use std::path::Path;

use tlink::formats::{Format, WriteOptions, Writer};
use tlink::{Document, Entity, Relation, Span, Unlabeled};

use super::fetch::{Source, execute, git};
use super::{Location, e3c, scienceie, thyme};

fn put(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// A note in which the first of these words contains each of the others.
fn note(id: &str, text: &str, events: &[&str]) -> Document {
    let mut note = Document::new(id, text);
    for &word in events {
        let begin = text[..text.find(word).unwrap()].chars().count();
        note.entities.push(Entity::new(word, "EVENT", [Span::new(begin, begin + word.len())]));
    }
    let link = |word: &&str| Relation::new(format!("to-{word}"), "TLINK", "CONTAINS", events[0], *word);
    note.relations = events[1..].iter().map(link).collect();
    note
}

fn write(folder: &Path, format: Format, notes: &[Document]) {
    fs::create_dir_all(folder).unwrap();
    let mut writer = Writer::create(folder, format, &WriteOptions::default()).unwrap();
    notes.iter().for_each(|note| writer.write(note).unwrap());
    writer.finish().unwrap();
}

/// Commits the folder's files, and gives the commit. A later commit then removes them all.
fn publish(folder: &Path) -> String {
    let run = |arguments: &str| {
        let identity = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
        execute(git(folder).args(identity.split(' ')).args(arguments.split(' '))).unwrap();
    };
    ["init", "config uploadpack.allowFilter true", "config uploadpack.allowAnySHA1InWant true"]
        .into_iter()
        .for_each(run);
    ["-c core.autocrlf=false add .", "commit -m pinned"].into_iter().for_each(run);
    let commit = git(folder).args(["rev-parse", "HEAD"]).output().unwrap().stdout;
    ["rm -r .", "commit -m later"].into_iter().for_each(run);
    String::from_utf8(commit).unwrap().trim().into()
}

#[test]
fn e3c_is_fetched_at_its_commit_with_only_the_english_files() {
    let folder = tempfile::tempdir().unwrap();
    let (remote, download) = (folder.path().join("remote"), folder.path().join("download"));
    let notes = ["EN1", "EN2", "EN3"].map(|id| note(id, "Surgery\r\nwith bleeding.", &["Surgery", "bleeding"]));
    write(&remote.join("data_annotation/English/layer1"), Format::Xmi, &notes);
    put(&remote.join("documentation/train_test_split.txt"), "ENGLISH\r\n'EN1', 'EN3'\r\n\r\nFRENCH\r\n'FR1'\r\n");
    for layer in ["English/layer1", "English/layer2", "English/layer3", "French/layer3"] {
        put(&remote.join(format!("data_collection/{layer}/1.json")), format!(r#"{{"text": "From {layer}."}}"#));
    }
    let (commit, url) = (publish(&remote), format!("file://{}", remote.display()));

    let absent = Source { url: &url, commit: &"0".repeat(40), ..e3c::ENGLISH.source() };
    assert!(absent.fetch(&download, |_| Ok(())).is_err() && !download.exists());
    let parts = e3c::ENGLISH.read(Source { commit: &commit, ..absent }.fetch(&download, |_| Ok(())).unwrap()).unwrap();
    assert_eq!((parts.train.len(), &*parts.test[0].id, parts.unlabeled.notes()), (2, "EN2", 2));
    assert_eq!(parts.test[0].text, notes[1].text);
    let objects = git(&download).args(["rev-list", "--objects", "--missing=print", "HEAD"]).output().unwrap().stdout;
    let left_behind = String::from_utf8(objects).unwrap().lines().filter(|line| line.starts_with('?')).count();
    assert_eq!(left_behind, 2, "English layer 1 and French layer 3");
}

#[test]
fn scienceie_is_fetched_and_unpacked() {
    let folder = tempfile::tempdir().unwrap();
    let [loose, remote, download] = ["loose", "remote", "download"].map(|name| folder.path().join(name));
    let inner = ["train2", "dev", "semeval_articles_test"];
    for name in inner {
        put(&loose.join(format!("{name}/{name}.txt")), "Iron (Fe)");
        put(
            &loose.join(format!("{name}/{name}.ann")),
            "T1\tMaterial 0 4\tIron\nT2\tMaterial 6 8\tFe\n*\tSynonym-of T1 T2\n",
        );
        put(&loose.join(format!("{name}/{name}.xml")), "<article/>");
    }
    let loose_commit = publish(&loose);
    fs::create_dir_all(remote.join("resources")).unwrap();
    for (archive, name) in scienceie::SOURCE.paths.iter().zip(inner) {
        execute(git(&loose).args(["archive", "-o"]).arg(remote.join(archive)).args([&loose_commit, name])).unwrap();
    }
    let source =
        Source { url: &format!("file://{}", remote.display()), commit: &publish(&remote), ..scienceie::SOURCE };
    let parts = scienceie::read(source.fetch(&download, scienceie::unpack).unwrap()).unwrap();
    for (part, name) in [parts.train, parts.dev, parts.test].iter().zip(inner) {
        assert_eq!((part.len(), &*part[0].id, part[0].relations.len()), (1, name, 1));
    }
}

const THYME_TEXT: &str = "é Surgery with bleeding.\n[start section id=\"20104\"]\naspirin\n[end section id=\"20104\"]\n\
                          [start section id=\"20112\"]\nfever\n[start section id=\"20138\"]\nwalks";

#[test]
fn thyme_leaves_out_pathology_notes_and_unannotated_sections() {
    let folder = tempfile::tempdir().unwrap();
    let events = ["Surgery", "bleeding", "aspirin", "fever", "walks"];
    for part in ["Train", "dev", "Test"] {
        let notes = ["ID1_clinic_1", "ID1_path_2"].map(|id| note(id, THYME_TEXT, &events));
        write(&folder.path().join(part), Format::Anafora, &notes);
        put(&folder.path().join(part).join("ID1_clinic_1/ID1_clinic_1.UMLS-Entity.gold.completed.xml"), "<data/>");
    }
    let parts = thyme::read(folder.path(), &Location::default()).unwrap();
    let [note] = &parts.test[..] else { panic!("expected the clinic note alone") };
    let ignored = Vec::from_iter(note.ignored.iter().map(|&span| note.index().slice(span).unwrap()));
    assert_eq!(ignored, ["[start section id=\"20104\"]\naspirin\n", "[start section id=\"20138\"]\nwalks"]);
    assert_eq!((note.entities.len(), note.relations.len()), (3, 2));
    assert!(parts.notes[0].contains("1 clinic notes and 4 distinct") && parts.notes[0].contains("195 and 11150"));
}

#[test]
fn thyme_lists_all_that_is_missing_and_takes_its_text_from_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    let (data, texts) = (folder.path().join("data"), folder.path().join("texts"));
    write(&data.join("Dev"), Format::Anafora, &[note("ID1_clinic_1", THYME_TEXT, &["Surgery", "bleeding"])]);
    fs::remove_file(data.join("Dev/ID1_clinic_1/ID1_clinic_1")).unwrap();
    put(&texts.join("ID1_clinic_1.txt"), THYME_TEXT);
    let missing = |text: Option<&Path>| {
        let location = Location { text: text.map(Into::into), ..Location::default() };
        let message = thyme::read(&data, &location).err().unwrap().to_string();
        ["folder Train", "folder Test", "ID1_clinic_1"].map(|part| message.contains(part))
    };
    assert_eq!((missing(None), missing(Some(&texts))), ([true, true, true], [true, true, false]));
}

#[test]
fn either_mimic_gives_only_summaries_that_name_both_terms_twice() {
    let folder = tempfile::tempdir().unwrap();
    let (twice, once) = ("\"Colon cancer,\ncolon CANCER\"", "colon cancer colon");
    let third =
        format!("ROW_ID,CATEGORY,TEXT\n1,Nursing,{twice}\n2,Discharge summary,{once}\n3,Discharge summary,{twice}\n");
    let fourth = format!("note_id,note_type,text\n1,DS,{twice}\n2,RR,{twice}\n3,DS,{twice}\n");
    for (table, expected) in [(third, Some(1)), (fourth, Some(2)), (format!("id,text\n1,{twice}\n"), None)] {
        put(&folder.path().join("notes.csv"), table);
        assert_eq!(thyme::read_mimic(&folder.path().join("notes.csv"), &mut Unlabeled::default()).ok(), expected);
    }
}

#[test]
fn a_list_of_rows_replaces_the_papers_filter() {
    let folder = tempfile::tempdir().unwrap();
    let [data, table, list] = ["data", "notes.csv", "rows.txt"].map(|name| folder.path().join(name));
    for part in ["Train", "Dev", "Test"] {
        write(&data.join(part), Format::Anafora, &[note("ID1_clinic_1", THYME_TEXT, &["Surgery", "bleeding"])]);
    }
    put(
        &table,
        "ROW_ID,CATEGORY,TEXT\n1,Discharge summary,colon cancer colon cancer\n2,Nursing,pain\n30,Nursing,pain\n",
    );
    let location = Location { mimic: Some(table.clone()), mimic_rows: Some(list.clone()), ..Location::default() };
    let read = |rows: &str| {
        put(&list, rows);
        thyme::read(&data, &location).map_err(|error| format!("{error:#}"))
    };
    let (clean, saved) = (read("2\n30\n").unwrap(), read("\u{feff}row_id\r\n\"30\"\r\n\r\n2 \r\n2\r\n77").unwrap());
    assert_eq!(Vec::from_iter(clean.unlabeled.spellings()), [("pain", 2)]);
    assert_eq!(saved.unlabeled.checksum(), clean.unlabeled.checksum());
    assert_eq!(read("2\r30\r").unwrap().unlabeled.checksum(), clean.unlabeled.checksum());
    assert_ne!(read("2").unwrap().unlabeled.checksum(), clean.unlabeled.checksum());
    assert!(clean.notes.iter().all(|note| !note.contains("MIMIC")));
    assert!(saved.notes.last().unwrap().ends_with("2 of MIMIC's discharge summaries; --mimic-rows lists 3."));
    for (rows, message) in [("2\nthirty", "rows.txt:2"), ("\n", "lists no ROW_ID"), ("77", "none of the rows")] {
        assert!(read(rows).err().unwrap().contains(message), "{message}");
    }
    put(&table, "note_id,note_type,text\n2,DS,pain\n");
    assert!(read("2").err().unwrap().contains("MIMIC-III"));
}
