use tempfile::TempDir;

use super::*;

/// How `torch.save` began a file before PyTorch 1.6.
pub(super) const OLD_PICKLE: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";

pub(super) fn tiny() -> TempDir {
    let folder = TempDir::new().unwrap();
    write_tiny_encoder(folder.path(), &["fever"]).unwrap();
    folder
}

fn open(folder: &Path) -> Result<Pretrained> {
    Pretrained::open(folder.to_str().unwrap(), &Device::Cpu)
}

#[test]
fn opens_a_folder_with_either_kind_of_tokenizer() {
    let folder = tiny();
    let count = || open(folder.path()).unwrap().pieces.split("Fever", &tlink_text::tokenize("Fever")).0.len();
    let uncased = open(folder.path()).unwrap();
    assert_eq!((uncased.transformer.width(), uncased.parameters.iter().count(), count()), (16, 15, 1));
    for settings in [r#"{"do_lower_case": false}"#, "{}"] {
        fs::write(folder.path().join(TOKENIZER_CONFIG), settings).unwrap();
        assert_eq!(count(), 5);
    }
    fs::remove_file(folder.path().join(TOKENIZER_CONFIG)).unwrap();
    assert_eq!(count(), 5, "the vocabulary has capitals");
    fs::write(folder.path().join(TOKENIZER), uncased.pieces.to_json()).unwrap();
    assert_eq!(count(), 1);
}

#[test]
fn names_the_file_that_is_missing_or_damaged() {
    let too_many = format!("{}[UNK]\n[CLS]\n[SEP]", "a\n".repeat(500));
    for (removed, written, expected) in [
        (CONFIG, None, "has no config.json"),
        (VOCABULARY, None, "has no tokenizer.json or vocab.txt"),
        (SAFETENSORS, None, "has no model.safetensors or pytorch_model.bin"),
        (CONFIG, Some((CONFIG, r#"{"model_type": "gpt2"}"#)), "config.json: model_type is \"gpt2\""),
        (VOCABULARY, Some((TOKENIZER, "{")), "tokenizer.json: line 1"),
        (VOCABULARY, Some((VOCABULARY, &*too_many)), "vocab.txt: it has 503 pieces"),
        (SAFETENSORS, Some((SAFETENSORS, "version 1")), "model.safetensors: the file is damaged"),
        (SAFETENSORS, Some((PICKLE, "version 1")), "pytorch_model.bin: the file is damaged"),
    ] {
        let folder = tiny();
        fs::remove_file(folder.path().join(removed)).unwrap();
        written.into_iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let message = open(folder.path()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_path_is_not_taken_for_a_name() {
    for name in ["bert-base-uncased", "emilyalsentzer/Bio_ClinicalBERT", "dmis-lab/biobert-v1.1"] {
        assert!(is_hub_name(name), "{name}");
    }
    for path in ["", "./bert", "../bert", "/bert", "~/bert", "bert/", "a/b/c", r"C:\bert", "my bert", "src/bert"] {
        assert!(!is_hub_name(path), "{path}");
    }
    let folder = tiny();
    assert!(open(&folder.path().join("bert")).unwrap_err().to_string().ends_with("there is no such folder"));
    assert!(open(&folder.path().join(CONFIG)).unwrap_err().to_string().contains("this is a file"));
}

#[test]
fn an_old_pickle_gets_the_command_that_converts_it() {
    let folder = tiny();
    fs::write(folder.path().join(PICKLE), OLD_PICKLE).unwrap();
    open(folder.path()).unwrap();
    fs::remove_file(folder.path().join(SAFETENSORS)).unwrap();
    let message = open(folder.path()).unwrap_err().to_string();
    assert!(message.contains("in that folder") && message.contains("\n  python -c "), "{message}");
    assert!(!message.contains("hf download"), "{message}");
}
