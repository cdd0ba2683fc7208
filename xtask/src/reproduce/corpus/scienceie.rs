//! SemEval-2017 Task 10.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tlink::formats::Format;

use super::fetch::{Source, execute};
use super::{Parts, read_as, subfolder};

pub const SOURCE: Source = Source {
    url: "https://github.com/ScienceIE/scienceie.github.io",
    commit: "e24517ea1c00d63b94f999e8028643fd24f67544",
    paths: &[
        "resources/scienceie2017_train.zip",
        "resources/scienceie2017_dev.zip",
        "resources/semeval_articles_test.zip",
    ],
    licence: "ScienceIE's organisers distribute it freely, and name no licence",
};

/// For each archive, our name for its folder and any that the publisher uses.
const FOLDERS: [&[&str]; 3] = [&["train", "train2"], &["dev"], &["test", "semeval_articles_test"]];

pub fn read(data: &Path) -> Result<Parts> {
    let [train, dev, test] = FOLDERS.map(|names| {
        let missing = || format!("{}: expected a folder called {}", data.display(), names.join(" or "));
        read_as(Format::Brat, &subfolder(data, names)?.with_context(missing)?)
    });
    Ok(Parts { train: train?, dev: dev?, test: test?, ..Parts::default() })
}

/// Takes the brat files out of the archives, whatever folders they are in there.
pub fn unpack(folder: &Path) -> Result<()> {
    SOURCE.paths.iter().zip(FOLDERS).try_for_each(|(archive, names)| {
        let arguments = ["-q", "-j", "-o", archive, "*.ann", "*.txt", "-x", "*__MACOSX*", "-d", names[0]];
        execute(Command::new("unzip").args(arguments).current_dir(folder))
    })
}
