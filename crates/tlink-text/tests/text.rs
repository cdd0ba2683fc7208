//! Tokens, sentences and vocabularies through the public API.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tlink_document::{Span, TextIndex};
use tlink_text::{Error, TokenSpan, Vocabulary, WordCounts, normalize, sentences, tokenize};
use tokenizers::Tokenizer;

fn words(text: &str) -> Vec<&str> {
    tokenize(text).iter().map(|token| token.text(text)).collect()
}

fn counts(text: &str) -> WordCounts {
    let mut counts = WordCounts::default();
    words(text).into_iter().for_each(|word| counts.add(word));
    counts
}

#[test]
fn splits_at_the_papers_punctuation_and_no_other() {
    for mark in r#",./\"'=+-;:()!?<>%&$*|[]{}"#.chars().map(String::from) {
        assert_eq!(words(&format!("a{mark}{mark}b")), ["a", &mark, &mark, "b"]);
    }
    assert_eq!(words("a_b #3 x@y 37°C\n\nnext"), ["a_b", "#3", "x@y", "37°C", "\n", "\n", "next"]);
}

#[test]
fn a_file_gives_the_same_words_however_it_was_saved() {
    assert_eq!(words("\u{feff}5\u{a0}mg\tdaily \r\n\r\nPlan\u{1a}"), words("5 mg daily\n\nPlan"));
    let normal = |text| words(text).into_iter().map(normalize).collect::<Vec<_>>();
    assert_eq!(normal("“Crohn’s” 1992–3\rÉ"), ["\"", "crohn", "'", "s", "\"", "5555", "-", "5", "\n", "é"]);
}

#[test]
fn a_span_covers_the_tokens_that_it_touches() {
    let tokens = tokenize("é😀  colon cancer");
    let covering = |begin, end| TokenSpan::covering(&tokens, Span::new(begin, end)).map(|span| (span.begin, span.end));
    assert_eq!(covering(2, 10), Some((1, 2)));
    assert_eq!(covering(8, 11), Some((1, 3)));
    assert_eq!(covering(0, 99), Some((0, 3)));
    for (begin, end) in [(2, 4), (5, 5), (7, 5), (16, 20)] {
        assert_eq!(covering(begin, end), None);
    }
}

#[test]
fn finds_sentences() {
    // A bar marks each boundary.
    let cases = [
        "Temp was 38.5 today. |She took 2.5 mg. |Was it enough? |No.",
        "Some drugs, e.g. Aspirin, help (i.e. NSAIDs). |Ng et al. (2019) agree, see Fig. 2 and Fig. S1. |We do too.",
        "Seen by Dr. J. A. Smith and Mr. Lee. |Grew E. coli. |Low vitamin D. |She has MS. |Stable.",
        "Take 5 mg p.o. b.i.d. for a week. |Back at 9 a.m. |Bloods were 4 g/L. |Repeat them.",
        "History sig. for bilat. knee pain. |mRNA was low.",
        "pt seen today. |denies pain. |2 falls since.",
        "He said \"it hurts.\" |Then he left (why?) and slept... for hours.|The end.",
        "\nHISTORY\n|Chest pain\n \n|no fever\n",
        "Plan:\n|1. Repeat the scan\n|2) Stop warfarin\n|- review\n|• bloods\n|(a) fasting",
        "aspirin 81 mg p.o.\n|metoprolol 25 mg\n|senna",
        "The patient was admitted to the ward after a fall and was given\nWarfarin, which she had taken before with\n\
         no trouble.\n|She went home.",
        "She reports a long history of breathlessness on climbing stairs\n|Past medical history: asthma",
        "The samples were held for several hours in a freezer set to\n-80 degrees, and cultures taken from them on the next day grew\nE. coli.",
    ];
    for case in cases.into_iter().flat_map(|case| [case.to_owned(), case.replace('\n', "\r\n")]) {
        let mut text = case.replace('|', "");
        for sentence in sentences(&text, &tokenize(&text))[1..].iter().rev() {
            text.insert(tokenize(&text)[sentence.begin].bytes.begin, '|');
        }
        assert_eq!(text, case);
    }
}

#[test]
fn numbers_words_by_count_then_spelling() {
    let mut all = counts("b A 12 once c");
    all.merge(counts("B a 34 c C"));
    let vocabulary = Vocabulary::new(&all, 2);
    let listed: Vec<_> = (0..9).map_while(|id| vocabulary.word(id)).collect();
    assert_eq!(listed, ["<UNK>", "c", "55", "a", "b"]);
    assert_eq!(["C", "99", "once", "<UNK>"].map(|word| vocabulary.id(word)), [1, 2, 0, 0]);
    assert_eq!(vocabulary.to_json(), Vocabulary::new(&all, 2).to_json());
}

#[test]
fn keeps_any_number_of_words() {
    let mut counts = WordCounts::default();
    ('\u{20000}'..).take(31_000).for_each(|c| counts.add(&c.to_string()));
    assert_eq!(Vocabulary::new(&counts, 1).len(), 31_001);
}

#[test]
fn refuses_a_damaged_file_without_quoting_it() {
    let json = Vocabulary::new(&counts("smith smith jones"), 1).to_json();
    let error = |json: &str| Vocabulary::from_json(json).unwrap_err();
    assert!(matches!(error(&json[..json.len() / 2]), Error::Syntax { .. }));
    assert_eq!(error("[]"), Error::Field { field: "/model/type" });
    assert_eq!(error(&json.replace("Lowercase", "NFC")), Error::Field { field: "/normalizer" });
    assert_eq!(error(&json.replace("\"<UNK>\": 0", "\"<UNK>\": 3")), Error::Field { field: "/model/vocab/<UNK>" });
    for id in ["1", "3", "-2", "99999999999999", "\"jones\""] {
        let damaged = json.replace("\"jones\": 2", &format!("\"jones\": {id}"));
        assert_eq!(error(&damaged).to_string(), "the vocabulary has 3 words, but none with the id 2");
    }
}

const TEXT: &str = "([aAB19 .,)\"?:#\r\n\t\u{c}\u{85}\u{a0}\u{feff}\u{0}’–İΣ😀-]|<UNK>|The|\\PC){0,120}";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn offsets_agree_and_sentences_partition_the_tokens(text in TEXT) {
        let (tokens, index) = (tokenize(&text), TextIndex::new(&text));
        prop_assert!(tokens.iter().all(|token| index.to_bytes(token.span) == Some(token.bytes)));
        let found = sentences(&text, &tokens);
        prop_assert!(found.iter().all(|sentence| sentence.begin < sentence.end));
        prop_assert!(found.iter().flat_map(|sentence| sentence.begin..sentence.end).eq(0..tokens.len()));
    }

    #[test]
    fn the_saved_tokenizer_gives_the_same_ids(known in TEXT, unknown in TEXT) {
        let vocabulary = Vocabulary::new(&counts(&known), 1);
        let (json, text) = (vocabulary.to_json(), known + &unknown);
        let encoding = json.parse::<Tokenizer>().unwrap().encode(text.as_str(), false).unwrap();
        let ids: Vec<u32> = words(&text).into_iter().map(|word| vocabulary.id(word)).collect();
        prop_assert_eq!(encoding.get_ids(), ids);
        prop_assert_eq!(Vocabulary::from_json(&json), Ok(vocabulary));
    }
}
