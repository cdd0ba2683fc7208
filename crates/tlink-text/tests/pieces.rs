//! Word pieces, with small tokenizers of BERT's, RoBERTa's and XLM-RoBERTa's kinds.

use serde_json::{Map, Value, json};
use tlink_text::{Pieces, PiecesError, tokenize};

const BERT: [&str; 10] = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "fever", "##s", "a", "##a", ".", "Fever"];

/// Each token's pieces joined by `+`, with spaces between the tokens.
fn spelt(pieces: &Pieces, vocabulary: &[&str], text: &str) -> String {
    let tokens = tokenize(text);
    let (ids, offsets) = pieces.split(text, &tokens);
    assert_eq!((offsets.len(), offsets[tokens.len()] as usize), (tokens.len() + 1, ids.len()));
    let token =
        |ends: &[u32]| Vec::from_iter((ends[0]..ends[1]).map(|i| vocabulary[ids[i as usize] as usize])).join("+");
    Vec::from_iter(offsets.windows(2).map(token)).join(" ")
}

#[test]
fn every_token_gets_from_one_to_eight_pieces() {
    let pieces = Pieces::from_wordpiece(&BERT.join("\n"), Some(true)).unwrap();
    assert_eq!((pieces.ends(), pieces.len()), ([2, 3], 10));
    assert_eq!(spelt(&pieces, &BERT, "Févers.\r\nrash \u{301}"), "fever+##s . [SEP] [UNK] [UNK]");
    assert_eq!(spelt(&pieces, &BERT, &"a".repeat(20)), "a".to_owned() + &"+##a".repeat(7));
    assert_eq!(spelt(&pieces, &BERT, " "), "");
    assert!(!format!("{pieces:?}").contains("fever"));
}

#[test]
fn a_cased_vocabulary_saved_on_windows_keeps_its_case() {
    let pieces = Pieces::from_wordpiece(&format!("\u{feff}{}\r\n", BERT[1..].join("\r\n")), Some(false)).unwrap();
    assert_eq!(spelt(&pieces, &BERT[1..], "Fevers fever rash"), "Fever+##s fever [UNK]");
}

#[test]
fn the_vocabulary_decides_the_case_unless_it_is_given() {
    let fevers = |vocabulary: &[&str], lowercase| {
        let file = format!("\u{feff}{}", vocabulary.join("\r\n"));
        spelt(&Pieces::from_wordpiece(&file, lowercase).unwrap(), vocabulary, "Fevers")
    };
    assert_eq!(fevers(&BERT, None), "Fever+##s");
    assert_eq!(fevers(&BERT, Some(true)), "fever+##s");
    assert_eq!(fevers(&[&BERT[..9], &["<S>", "ℝ"]].concat(), None), "fever+##s");
    let numbers = Vec::from_iter((0..100).map(|number| number.to_string()));
    let one_capital = Vec::from_iter(BERT.into_iter().chain(numbers.iter().map(String::as_str)));
    assert_eq!(fevers(&one_capital, None), "fever+##s");
}

#[test]
fn saved_truncation_and_padding_are_switched_off() {
    let json = Pieces::from_wordpiece(&BERT.join("\n"), Some(true)).unwrap().to_json();
    let mut file: Value = serde_json::from_str(&json).unwrap();
    file["truncation"] = json!({"max_length": 1, "strategy": "LongestFirst", "stride": 0});
    file["padding"] =
        json!({"strategy": {"Fixed": 5}, "direction": "Left", "pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"});
    let pieces = Pieces::from_json(&file.to_string()).unwrap();
    assert_eq!(spelt(&pieces, &BERT, "fevers"), "fever+##s");
    assert_eq!(pieces.to_json(), json);
}

#[test]
fn robertas_pieces_follow_the_spacing_and_never_span_two_tokens() {
    let vocabulary = ["<s>", "<unk>", "</s>", "Ġ", "Ċ", "a", "b", ")", ".", "Ġa", ")."];
    let ids: Map<_, _> = vocabulary.iter().zip(0..).map(|(piece, id)| (piece.to_string(), json!(id))).collect();
    let file = json!({
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true},
        "post_processor": {
            "type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2], "trim_offsets": true, "add_prefix_space": false,
        },
        "model": {"type": "BPE", "vocab": ids, "merges": ["Ġ a", ") ."]},
    });
    let pieces = Pieces::from_json(&file.to_string()).unwrap();
    assert_eq!(pieces.ends(), [0, 2]);
    assert_eq!(spelt(&pieces, &vocabulary, "a a.a\t b).\r\na"), "a Ġa . a Ġ+b ) . Ċ a");
}

#[test]
fn a_mark_that_follows_a_word_does_not_start_one() {
    let vocabulary = ["<s>", "<unk>", "</s>", "▁", "▁a", "b", "."];
    let file = json!({
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [
            {"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
        ]},
        "model": {"type": "Unigram", "unk_id": 1, "vocab": vocabulary.map(|piece| (piece, -1.0))},
    });
    let pieces = Pieces::from_json(&file.to_string()).unwrap();
    assert_eq!(spelt(&pieces, &vocabulary, "a.b b .\na"), "▁a . b ▁+b ▁+. </s> ▁a");
}

#[test]
fn a_damaged_tokenizer_is_refused() {
    assert_eq!(Pieces::from_wordpiece("[UNK]\n[CLS]", Some(true)).unwrap_err(), PiecesError::Missing("[SEP]"));
    let json = Pieces::from_wordpiece(&BERT.join("\n"), Some(true)).unwrap().to_json();
    for damaged in (0..json.len()).map(|end| &json[..end]).chain(["{}", "[]"]) {
        assert!(matches!(Pieces::from_json(damaged), Err(PiecesError::Damaged { .. })), "{damaged}");
    }
}
