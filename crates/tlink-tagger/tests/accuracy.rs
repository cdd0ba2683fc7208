//! The embedded tagger on the treebanks' test splits.

#[path = "../examples/train/treebank.rs"]
mod treebank;

use std::path::PathBuf;

use tlink_tagger::Tagger;

#[test]
#[ignore = "needs TLINK_DATA"]
fn is_accurate_on_both_test_splits() -> anyhow::Result<()> {
    let treebanks = PathBuf::from(std::env::var("TLINK_DATA")?).join("treebanks");
    let splits =
        [("EWT", treebank::ewt(&treebanks, "test")?, 91.0), ("CRAFT", treebank::craft(&treebanks, "test")?, 95.0)];
    for (name, test, least) in splits {
        let words = treebank::accuracy(Tagger::english(), test.iter().map(|sentence| &sentence.words));
        let pieces = treebank::accuracy(Tagger::english(), test.iter().map(|sentence| &sentence.pieces));
        println!("{name} test: {words:.2}% of words, {pieces:.2}% when split at every mark");
        assert!(words >= least);
    }
    Ok(())
}
