//! Standard vocabularies as terms. The files are invented, and so are most of their codes.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tlink_cues::{Narrowing, TermList, Terms};
use tlink_document::clinical::Kind;
use tlink_document::{Document, Entity, Span};
use tlink_syntax::Source;

const CONCEPT: &str = "\
concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept|concept_code|invalid_reason
1|Fever|Condition|ICD10CM|billing code||R50|
2|Febrile illness|Condition|SNOMED|Disorder|S|200|
3|Cancer|Condition|SNOMED|Disorder|S|300|
4|Colon cancer|Condition|SNOMED|Disorder|S|400|
5|warfarin|Drug|RxNorm|Ingredient|S|11289|
6|Dropsy|Condition|SNOMED|Disorder||600|D
7|\"Wet\" lung, acute|Condition|SNOMED|Disorder|S|700|
8|milligram|Unit|UCUM|Unit|S|mg|
9|Left|Observation|SNOMED|Qualifier Value|S|900|
";
const SYNONYMS: &str = "\
concept_id|concept_synonym_name|language_concept_id
2|fever|4180186
2|fiebre|4182511
4|Bowel tumour|4180186
6|anasarca|4180186
";
const ANCESTORS: &str = "ancestor_concept_id|descendant_concept_id\n3|3\n3|4\n4|4\n2|2\n";
const NOTE: &str = "Fever, fiebre, dropsy, anasarca. Left colon cancer, a bowel tumour. A milligram of warfarin.";
const FOUND: [&str; 4] =
    ["Fever=SNOMED:200", "colon cancer=SNOMED:400", "bowel tumour=SNOMED:400", "warfarin=RxNorm:11289"];

fn folder(files: &[(&str, String)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// OMOP's three tables, each as `saved` writes it.
fn omop(saved: impl Fn(&str) -> String) -> TempDir {
    let tables = [("CONCEPT.csv", CONCEPT), ("concept_synonym.csv", SYNONYMS), ("CONCEPT_ANCESTOR.csv", ANCESTORS)];
    folder(&tables.map(|(name, text)| (name, saved(text))))
}

fn tabbed(table: &str) -> String {
    table.replace('|', "\t")
}

fn read(path: impl AsRef<Path>, domains: &[&str], under: &[&str]) -> Result<Terms, String> {
    let mut narrowing = Narrowing::default();
    narrowing.domains.extend(domains.iter().map(ToString::to_string));
    narrowing.under.extend(under.iter().map(ToString::to_string));
    let list = TermList::read(path.as_ref(), &narrowing, Default::default()).map_err(|error| error.to_string())?;
    Ok(Terms::parse(&list.text, path.as_ref()).unwrap())
}

#[track_caller]
fn refused(result: Result<Terms, String>, message: &str) {
    let error = result.unwrap_err();
    assert!(error.contains(message), "{error}");
}

fn marked(terms: &Terms, text: &str) -> Document {
    let mut note = Document::new("", text);
    terms.mark(&mut note);
    note
}

/// Each event as `words=code`.
fn codes(terms: &Terms, text: &str) -> Vec<String> {
    let note = marked(terms, text);
    let describe = |event: &Entity| {
        format!("{}={}", note.index().words(&event.spans).unwrap(), event.properties.get("Code").unwrap())
    };
    note.entities.iter().map(describe).collect()
}

#[test]
fn omop_gives_its_valid_standard_concepts() {
    let athena = omop(tabbed);
    let terms = Terms::read(athena.path().join("CONCEPT.csv")).unwrap();
    assert_eq!(codes(&terms, NOTE), FOUND);
    let note = marked(&terms, "Colon cancer");
    assert_eq!(
        Vec::from_iter(note.entities[0].properties.iter()),
        [("Code", "SNOMED:400"), ("ConceptId", "4"), ("Concept", "Colon cancer"), ("Kind", "problem")]
    );
    let mut again = note.clone();
    terms.mark(&mut again);
    assert_eq!(again, note);
}

#[test]
fn omop_reads_alike_however_it_was_saved() {
    fn lines(table: &str, cell: fn(&str) -> String, separator: &str, end: &str) -> String {
        table.lines().map(|line| Vec::from_iter(line.split('|').map(cell)).join(separator) + end).collect()
    }
    fn quoted(cell: &str) -> String {
        format!("\"{}\"", cell.replace('"', "\"\""))
    }
    fn minimal(cell: &str) -> String {
        if cell.contains('"') { quoted(cell) } else { cell.into() }
    }
    fn nulled(cell: &str) -> String {
        if cell.is_empty() { "NULL".into() } else { minimal(cell) }
    }
    let ways: [fn(&str) -> String; 8] = [
        tabbed,
        |table| format!("\u{feff}{}", lines(table, quoted, ",", "\r\n\r\n")),
        |table| format!("sep=;\n{}", lines(table, nulled, ";", "\n")),
        |table| lines(table, minimal, "\t", "\r"),
        |table| tabbed(table).replace("concept_", "CONCEPT_"),
        |table| tabbed(table).repeat(2),
        |table| format!("\"Concepts, by concept_id\r\nRun on;1 May\r\n\r\n{}", lines(table, quoted, ",", "\r\n")),
        |table| tabbed(table).replace("\t11289\t", "\t11289.0\t"),
    ];
    for saved in ways {
        let terms = read(omop(saved), &[], &[]).unwrap();
        assert_eq!(codes(&terms, NOTE), FOUND);
        assert_eq!(codes(&terms, "\"wet\" lung, acute"), ["\"wet\" lung, acute=SNOMED:700"]);
    }
}

#[test]
fn omop_is_narrowed_by_domain_and_by_ancestor() {
    let athena = omop(tabbed);
    let found = |domains: &[&str], under: &[&str]| codes(&read(&athena, domains, under).unwrap(), NOTE);
    assert_eq!(found(&["drug", "Unit"], &[]), ["milligram=UCUM:mg", FOUND[3]]);
    assert_eq!(found(&[], &["snomed:300"]), FOUND[1..3]);
    assert_eq!(found(&["Condition"], &["2", "5"]), FOUND[..1]);
    refused(read(&athena, &["Drugs"], &[]), "no concept is in the domain Drugs: it has Condition, Drug, Observation");
    refused(read(&athena, &[], &["SNOMED:1"]), "it has no concept SNOMED:1");
    refused(read(&athena, &["Drug"], &["3"]), "no concept that is current and among those asked for");
}

#[test]
fn what_is_missing_or_broken_is_named() {
    let alone = folder(&[("CONCEPT.csv", tabbed(CONCEPT))]);
    assert_eq!(codes(&read(&alone, &[], &[]).unwrap(), "fever"), ["fever=ICD10CM:R50"]);
    refused(read(&alone, &[], &["3"]), "CONCEPT_ANCESTOR.csv, which is missing");
    refused(read(folder(&[]), &[], &[]), "the folder has no CONCEPT.csv");
    for (table, message) in [
        (tabbed(CONCEPT) + "\n10\tCut", "CONCEPT.csv:12: expected 8 cells, found 2"),
        (tabbed(CONCEPT).replace("\n5", "\nfive"), "CONCEPT.csv:6: expected a concept's number in cell 1"),
        (tabbed(CONCEPT).replace("domain_id", "area"), "CONCEPT.csv:1: the header lacks the column domain_id"),
        (format!("Title\n{}", tabbed(CONCEPT).replace("vocabulary_id", "source")), ":2: the header lacks the column"),
        (format!("Title\n{}", tabbed(CONCEPT).replace("400", "4.2E+14")), "CONCEPT.csv:6: a spreadsheet has rounded"),
    ] {
        refused(read(folder(&[("CONCEPT.csv", table)]), &[], &[]), message);
    }
    let warehouse = folder(&[("concept.parquet", "PAR1".into())]);
    refused(read(warehouse.path().join("concept.parquet"), &[], &[]), "terms are not read from Parquet");
    // Its name does not make a vocabulary of the user's own table.
    let own = folder(&[("concept.csv", "concept,term\nflu,flu\n".into())]);
    assert_eq!(Vec::from_iter(read(&own, &[], &[]).unwrap().concepts()), ["flu"]);
    refused(read(&own, &["Drug"], &[]), "only a vocabulary can be narrowed");
}

#[test]
fn a_vocabularys_kind_gives_way_to_a_models() {
    let terms = read(omop(tabbed), &[], &[]).unwrap();
    let mut note = Document::new("", "fever, cancer, warfarin");
    let kinds = terms.mark_for_model(&Source::new(&note.text).words(), &mut note);
    note.entities[0].properties.set(Kind::Test);
    note.entities[1].properties.set(Kind::Other);
    kinds.fill(&mut note);
    let given = Vec::from_iter(note.entities.iter().filter_map(|event| event.properties.typed::<Kind>()));
    assert_eq!(given, [Kind::Test, Kind::Problem, Kind::Drug]);
}

#[test]
fn a_code_is_the_first_concepts() {
    let mut note = Document::new("", "fever on warfarin");
    note.entities.push(Entity::new("e1", "EVENT", [Span::new(0, 17)]));
    read(omop(tabbed), &[], &[]).unwrap().mark(&mut note);
    assert_eq!(Vec::from_iter(note.entities[0].concepts()), ["Febrile illness", "warfarin"]);
    assert_eq!(Vec::from_iter(note.entities[0].properties.stated("Code")), ["SNOMED:200"]);
}

#[test]
fn ordinary_words_do_not_flood() {
    let ordinary =
        ["can", "Was", "ALL", "an", "a", "K", "mg", "no", "2", "of the", "5 mg", "PAGE", "B-ALL", "pain", "Hb"];
    let synonyms = ordinary.map(|word| format!("synonym: \"{word}\" EXACT []\n")).concat();
    let terms = read(folder(&[("x.obo", format!("[Term]\nid: X:1\nname: thing\n{synonyms}"))]), &[], &[]).unwrap();
    for prose in [
        "All was well. She can take an extra 5 mg of the K, a page says. No, all 2.",
        "SHE WAS SEEN AND ALL IS WELL. SHE CAN HAVE AN EGG.",
        "Take 5 MG daily. NO driving.",
    ] {
        assert_eq!(codes(&terms, prose), [""; 0], "{prose}");
    }
    assert_eq!(
        codes(&terms, "Has ALL, then B-ALL. PMH: HTN, WAS. Pain, low hb, PAGE."),
        ["ALL=X:1", "B-ALL=X:1", "WAS=X:1", "Pain=X:1", "hb=X:1", "PAGE=X:1"]
    );
}

#[test]
fn rxnorm_gives_current_drugs_and_what_is_made_of_them() {
    let atoms = [
        (1, "DRUGBANK", "SY", "zoocoumarin", "N"),
        (1, "RXNORM", "IN", "warfarin", "N"),
        (1, "MMSL", "GN", "ratsbane", "Y"),
        (2, "MMSL", "BN", "Warfarin", "N"),
        (2, "RXNORM", "BN", "Coumadin", "N"),
        (3, "RXNORM", "SBDF", "Coumadin Pill", "N"),
        (4, "RXNORM", "IN", "heparin", "N"),
        (5, "RXNORM", "BN", "Panwarfin", "O"),
        (6, "RXNORM", "DF", "Lozenge", "N"),
    ];
    let atoms = atoms
        .map(|(id, source, kind, text, state)| format!("{id}|ENG||||||9||||{source}|{kind}|9|{text}||{state}||\n"));
    let relations =
        [(1, 2, "tradename_of"), (2, 1, "has_tradename"), (2, 3, "has_ingredient"), (3, 2, "ingredient_of")]
            .map(|(first, second, relation)| format!("{first}||CUI|RO|{second}||CUI|{relation}|9||RXNORM||||||\n"));
    let release = folder(&[("RXNCONSO.RRF", atoms.concat()), ("RXNREL.RRF", relations.concat())]);
    let note = "warfarin, zoocoumarin, ratsbane, Coumadin, Coumadin pill, heparin, Panwarfin, lozenge";
    let all = [
        "warfarin=RxNorm:1",
        "zoocoumarin=RxNorm:1",
        "Coumadin=RxNorm:2",
        "Coumadin pill=RxNorm:3",
        "heparin=RxNorm:4",
    ];
    let found = |under: &[&str]| codes(&read(&release, &["Drug"], under).unwrap(), note);
    assert_eq!(found(&[]), all);
    assert_eq!(found(&["RxNorm:1"]), all[..4]);
    // With the ingredient left out, nothing outranks the synonym that a source gives the brand.
    assert_eq!(found(&["2"]), ["warfarin=RxNorm:2", all[2], all[3]]);
    refused(read(&release, &[], &["7"]), "it has no concept 7");
    fs::remove_file(release.path().join("RXNREL.RRF")).unwrap();
    refused(read(&release, &[], &["1"]), "RXNREL.RRF, which is missing");
}

#[test]
fn obo_gives_names_and_exact_synonyms() {
    let text = r#"format-version: 1.2
default-namespace: illness

[Term]
id: DOID:2
name: lung cancer ! a remark
synonym: "cancer\, \"lung\"" EXACT [url:x]
synonym: "shadow" RELATED []
is_a: DOID:1 {source="x"} ! cancer

[Term]
id: DOID:1
name: cancer
is_a: DOID:2

[Term]
id: DOID:3
name: consumption
is_obsolete: true

[Typedef]
id: part_of
name: portion

[Term]
id: X:4
name: cough
namespace: sign
"#;
    let ontology = folder(&[("x.obo", text.replace('\n', "\r\n"))]);
    let note = "lung cancer; cancer, \"lung\"; shadow; cancer; consumption; portion; cough";
    let all = ["lung cancer=DOID:2", "cancer, \"lung\"=DOID:2", "cancer=DOID:1", "cough=X:4"];
    let found = |domains: &[&str], under: &[&str]| codes(&read(&ontology, domains, under).unwrap(), note);
    assert_eq!(found(&[], &[]), all);
    assert_eq!(codes(&read(folder(&[("x.obo", text.replace('\n', "\r"))]), &[], &[]).unwrap(), note), all);
    assert_eq!(found(&["illness"], &[]), all[..3]);
    assert_eq!(found(&[], &["doid:1"]), all[..3]);
    refused(read(&ontology, &[], &["DOID:9"]), "it has no concept DOID:9");
    let broken = folder(&[("x.obo", "[Term]\nid: X:1\nsynonym: \"open EXACT []\n".into())]);
    refused(read(broken, &[], &[]), "x.obo:3: expected a synonym between quotes");
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn the_disease_ontologys_cancers() {
    let folder = PathBuf::from(std::env::var_os("TLINK_DATA").unwrap()).join("format-samples/obo");
    let note = "All was well until ALL, and then a hemangiosarcoma. That is the gist.";
    let terms = read(&folder, &[], &[]).unwrap();
    assert!(terms.concepts().count() > 700);
    assert_eq!(codes(&terms, note), ["ALL=DOID:9952", "hemangiosarcoma=DOID:0001816"]);
    assert_eq!(codes(&read(&folder, &[], &["DOID:0001816"]).unwrap(), note), ["hemangiosarcoma=DOID:0001816"]);
}
