//! The commands in the manual that are marked as tested.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use assert_cmd::Command;
use tempfile::TempDir;

const MARKER: &str = "<!-- tested -->";

/// The marked blocks of a page, one after another.
fn script(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap();
    let (mut lines, mut script) = (text.lines(), String::new());
    while lines.any(|line| line.trim() == MARKER) {
        let opening = lines.find(|line| !line.trim().is_empty()).map(str::trim);
        assert_eq!(opening, Some("```sh"), "{}: no shell block follows a marker", page.display());
        script.extend(lines.by_ref().take_while(|line| line.trim() != "```").flat_map(|line| [line, "\n"]));
    }
    script
}

#[test]
fn marked_commands_succeed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let binaries = Path::new(env!("CARGO_BIN_EXE_tlink")).parent().unwrap().to_owned();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let entries = [root.clone(), root.join("docs")].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let pages = entries.map(|entry| entry.unwrap().path()).filter(|page| page.extension() == Some("md".as_ref()));
    let scripts = Vec::from_iter(pages.map(|page| (script(&page), page)).filter(|(script, _)| !script.is_empty()));
    assert!(!scripts.is_empty(), "no page has a tested block");
    for (script, page) in scripts {
        let folder = TempDir::new().unwrap();
        symlink(root.join("data"), folder.path().join("data")).unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-eux", "-o", "pipefail", "-c", &script]).current_dir(&folder).env("PATH", &path);
        bash.assert().append_context("page", page.display().to_string()).success();
    }
}
