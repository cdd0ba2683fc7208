//! Some files of a git repository, at one commit.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub url: &'a str,
    pub commit: &'a str,
    /// The files and folders to take. No others are downloaded.
    pub paths: &'a [&'a str],
    pub licence: &'a str,
}

impl Source<'_> {
    /// Fills `folder`, unless it exists. It takes its name only after `unpack` has worked on it.
    pub fn fetch<'f>(&self, folder: &'f Path, unpack: impl FnOnce(&Path) -> Result<()>) -> Result<&'f Path> {
        tracing::info!("{}", self.licence);
        if folder.exists() {
            return Ok(folder);
        }
        tracing::info!("fetching from {} at {} into {}", self.url, self.commit, folder.display());
        let partial = folder.with_added_extension("partial");
        fs::create_dir_all(&partial).with_context(|| partial.display().to_string())?;
        self.check_out(&partial).context("cannot fetch the corpus; if you have a copy, give it with --data")?;
        unpack(&partial)?;
        fs::rename(&partial, folder).with_context(|| folder.display().to_string())?;
        Ok(folder)
    }

    /// Every step can be repeated, so a download that was cut off goes on.
    fn check_out(&self, folder: &Path) -> Result<()> {
        let git = |arguments: &[&str]| execute(git(folder).args(arguments));
        git(&["init", "--quiet"])?;
        git(&["config", "remote.origin.url", self.url])?;
        // Annotations count the characters of the text, so its line ends must stay.
        git(&["config", "core.autocrlf", "false"])?;
        let patterns = Vec::from_iter(self.paths.iter().map(|path| format!("/{path}")));
        execute(self::git(folder).args(["sparse-checkout", "set", "--no-cone"]).args(patterns))?;
        git(&["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", self.commit])?;
        git(&["checkout", "--quiet", "--force", "--detach", self.commit])
    }
}

/// Git, for the repository in `folder` and never one that the environment names, as it does in a hook.
pub fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

/// Runs a program, whose messages are shown only if it fails.
pub fn execute(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
