//! The checksum of the source, under which `reproduce` keeps its runs.

#[path = "../build.rs"]
#[expect(dead_code, reason = "only Cargo calls its `main`")]
mod build;

use std::fs;
use std::path::Path;

const STAGE: &str = "crates/tlink-train/src/stage.rs";
const CODE: &str = "fn rate() -> f64 { 0.1 }\n";

fn lock(candle: &str, askama: &str) -> String {
    format!("name = \"askama\"\nversion = \"{askama}\"\n\nname = \"candle-core\"\nversion = \"{candle}\"\n")
}

/// The checksum of a small workspace, after one file has been written.
fn checksum_with(path: &str, content: &str) -> String {
    let root = tempfile::tempdir().unwrap();
    let put = |path: &str, content: &str| {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    };
    for source in build::SOURCES {
        put(&if source.ends_with(".rs") { source.to_string() } else { format!("{source}/lib.rs") }, "");
    }
    put("Cargo.lock", &lock("1", "1"));
    put(STAGE, CODE);
    put(path, content);
    build::checksum(root.path()).unwrap()
}

#[test]
fn code_weights_and_numerical_libraries_change_it() {
    for (path, content) in [
        (STAGE, "fn rate() -> f64 { 0.2 }"),
        (STAGE, "#[cfg(not(test))] fn rate() -> f64 { 0.1 }"),
        (STAGE, "#[cfg(test)] mod tests; const NEW: u8 = 1; fn rate() -> f64 { 0.1 }"),
        ("crates/tlink-kernels/src/cuda/kernels.cu", "float x;"),
        ("crates/tlink-tagger/weights/english.bin", "weights"),
        ("xtask/src/reproduce/training.rs", CODE),
        ("Cargo.lock", lock("2", "1").as_str()),
    ] {
        assert_ne!(checksum_with(path, content), checksum_with(STAGE, CODE), "{path}: {content}");
    }
}

#[test]
fn docs_tests_the_report_and_the_pages_do_not() {
    for (path, content) in [
        (STAGE, "//! Stages.\n\n/// Adam's.\nfn rate() -> f64 {\r\n    // By trial.\n    0.1\n}"),
        (
            STAGE,
            "#[cfg(test)] mod more; fn rate() -> f64 { 0.1 } #[cfg(test)] mod tests { fn a() {} } #[test] fn b() {}",
        ),
        ("crates/tlink-train/src/tests.rs", CODE),
        ("crates/tlink-train/tests/train/main.rs", CODE),
        ("crates/tlink-tagger/weights/README.md", "Words."),
        ("crates/tlink-eval/src/significance.rs", CODE),
        ("crates/tlink-report/src/lib.rs", CODE),
        ("crates/tlink-page/src/lib.rs", CODE),
        ("xtask/src/reproduce/analysis/mod.rs", CODE),
        ("Cargo.lock", lock("1", "2").as_str()),
    ] {
        assert_eq!(checksum_with(path, content), checksum_with(STAGE, CODE), "{path}: {content}");
    }
}

#[test]
fn it_covers_every_crate_that_training_uses() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    assert_eq!(build::checksum(&root).unwrap(), env!("TLINK_SOURCE"));
    for folder in build::SOURCES.iter().filter_map(|source| source.strip_suffix("/src")) {
        let manifest: toml::Table = fs::read_to_string(root.join(folder).join("Cargo.toml")).unwrap().parse().unwrap();
        let dependencies = manifest.get("dependencies").and_then(toml::Value::as_table);
        // Only the scorer of Anafora's own files reads them.
        for name in dependencies.into_iter().flat_map(|table| table.keys()).filter(|name| *name != "anafora-reader") {
            let source = format!("crates/{name}/src");
            assert!(!root.join(&source).exists() || build::SOURCES.contains(&source.as_str()), "add {source}");
        }
    }
}
