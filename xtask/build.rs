//! Gives xtask `TLINK_SOURCE`: a checksum of the code that decides a training run's result.
//!
//! Comments and tests are no part of it. Nor are the recipes and the corpora's readers, since a run's key covers what
//! they give.

use std::fs;
use std::io;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use sha2::{Digest, Sha256};

/// What trains and predicts, from the top of the workspace.
pub const SOURCES: &[&str] = &[
    "crates/temporal-closure/src",
    "crates/tlink-candidates/src",
    "crates/tlink-document/src",
    "crates/tlink-eval/src",
    "crates/tlink-kernels/src",
    "crates/tlink-model/src",
    "crates/tlink-pipeline/src",
    "crates/tlink-tagger/src",
    "crates/tlink-tagger/weights",
    "crates/tlink-text/src",
    "crates/tlink-train/src",
    "xtask/src/reproduce/training.rs",
];

/// The ends of the paths among those that only test, download, time or describe a run.
const BYSTANDERS: &[&str] = &[
    "README.md",
    "tests",
    "tests.rs",
    "testing.rs",
    "tlink-eval/src/anafora",
    "tlink-eval/src/analysis.rs",
    "tlink-eval/src/significance.rs",
    "tlink-eval/src/subsets.rs",
    "tlink-eval/src/wording.rs",
    "tlink-train/src/card.rs",
    "tlink-train/src/pretrained/hub",
    "tlink-train/src/pretrained/hub.rs",
    "tlink-train/src/workload",
];

/// The libraries whose version can change a number.
const LIBRARIES: &[&str] = &["candle-core", "candle-nn", "gemm", "pulp", "rand", "rand_chacha", "tokenizers"];
const LOCK: &str = "Cargo.lock";

fn main() -> io::Result<()> {
    // Cargo runs this in xtask's folder.
    SOURCES.iter().chain(&[LOCK]).for_each(|path| println!("cargo::rerun-if-changed=../{path}"));
    println!("cargo::rustc-env=TLINK_SOURCE={}", checksum(Path::new(".."))?);
    Ok(())
}

/// The start of a SHA-256, in hexadecimal, for the workspace at `root`.
pub fn checksum(root: &Path) -> io::Result<String> {
    let mut hash = Sha256::new();
    SOURCES.iter().try_for_each(|source| add_path(&root.join(source), &mut hash))?;
    let lock = fs::read_to_string(root.join(LOCK))?;
    for (name, version) in lock.lines().zip(lock.lines().skip(1)) {
        if LIBRARIES.iter().any(|library| name == format!("name = \"{library}\"")) {
            hash.update([name, version].concat());
        }
    }
    Ok(hash.finalize().iter().take(6).map(|byte| format!("{byte:02x}")).collect())
}

fn add_path(path: &Path, hash: &mut Sha256) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') || name.ends_with('~') || BYSTANDERS.iter().any(|end| path.ends_with(end)) {
        return Ok(());
    }
    hash.update(name.as_bytes());
    if path.is_dir() {
        let mut paths =
            path.read_dir()?.map(|entry| entry.map(|entry| entry.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| add_path(path, hash));
    }
    let bytes = fs::read(path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
    let rust = str::from_utf8(&bytes).ok().filter(|_| name.ends_with(".rs"));
    match rust.and_then(|text| text.parse::<TokenStream>().ok()) {
        Some(tokens) => add_tokens(tokens, hash),
        None => hash.update(&bytes),
    }
    Ok(())
}

/// Leaves out documentation, and whatever only tests compile.
fn add_tokens(tokens: TokenStream, hash: &mut Sha256) {
    let tokens = Vec::from_iter(tokens);
    let mut rest = &tokens[..];
    while let [first, after @ ..] = rest {
        rest = match attribute(rest) {
            Some((text, item)) if text.starts_with("doc=") => item,
            Some((text, item)) if text == "test" || text == "cfg(test)" => {
                &item[item.iter().position(ends_item).map_or(item.len(), |last| last + 1)..]
            }
            _ => {
                if let TokenTree::Group(group) = first {
                    hash.update(format!("<{:?} ", group.delimiter()));
                    add_tokens(group.stream(), hash);
                    hash.update("/> ");
                } else {
                    hash.update(format!("{first} "));
                }
                after
            }
        };
    }
}

/// The attribute with which the tokens start, without its spaces, and what follows it.
fn attribute(tokens: &[TokenTree]) -> Option<(String, &[TokenTree])> {
    let marks = tokens.iter().take_while(|token| is_mark(token, "#!")).count();
    match tokens.get(marks)? {
        TokenTree::Group(group) if is_mark(&tokens[0], "#") && group.delimiter() == Delimiter::Bracket => {
            Some((group.stream().to_string().replace(' ', ""), &tokens[marks + 1..]))
        }
        _ => None,
    }
}

/// A comma can also stand inside an item, whose rest then counts as code. That errs towards training again.
fn ends_item(token: &TokenTree) -> bool {
    is_mark(token, ";,") || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn is_mark(token: &TokenTree, marks: &str) -> bool {
    matches!(token, TokenTree::Punct(mark) if marks.contains(mark.as_char()))
}
