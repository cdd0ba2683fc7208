//! An encoder on the Hugging Face hub or a mirror, through the cache that Python's libraries use too.
//!
//! The `hf-hub` crate would refuse mirrors that name no commit, and bring in an asynchronous runtime.

mod client;
mod failure;
#[cfg(test)]
mod mock;
mod settings;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use candle_core::Device;

use self::client::{Client, Download};
pub(super) use self::settings::Settings;
use super::{CONFIG, Files, Pretrained, TOKENIZERS, WEIGHTS, error, in_file, pickle};
use crate::Result;

/// The snapshot for files whose commit the server does not name. No reference leads Python to it.
const UNVERSIONED: &str = "unversioned";

pub(super) fn open(name: &str, settings: &Settings, device: &Device) -> Result<Pretrained> {
    let fail = |message: String| error(name, message);
    let cache = settings.cache().map_err(fail)?;
    let folder = cache.join(format!("models--{}", name.replace('/', "--")));
    let (references, snapshots) = (folder.join("refs"), folder.join("snapshots"));
    let main = references.join("main");

    let known = fs::read_to_string(&main).unwrap_or_default();
    let cached = [known.trim(), UNVERSIONED].map(|commit| snapshots.join(commit));
    if let Some(snapshot) = cached.iter().find(|snapshot| is_whole(snapshot)) {
        return Pretrained::read(name, &snapshot.as_path(), device);
    }
    if settings.is_offline() {
        let cache = cache.display();
        return Err(fail(format!("there is no such folder, no whole copy in {cache}, and HF_HUB_OFFLINE is set")));
    }

    let client = Client::new(name, settings).map_err(fail)?;
    let commit = client.commit(CONFIG).map_err(fail)?;
    let snapshot = snapshots.join(commit.as_deref().unwrap_or(UNVERSIONED));
    let encoder = Pretrained::read(name, &Remote { name, client, cache, snapshot }, device)?;
    // Only now, so that a failed download does not hide the snapshot that Python has been using.
    if let Some(commit) = commit {
        fs::create_dir_all(&references).and_then(|()| fs::write(&main, commit)).map_err(in_file(&main))?;
    }
    Ok(encoder)
}

fn is_whole(snapshot: &Path) -> bool {
    [&[CONFIG][..], TOKENIZERS, WEIGHTS].iter().all(|names| names.iter().any(|name| snapshot.join(name).exists()))
}

/// A snapshot that downloads what it lacks.
struct Remote<'a> {
    name: &'a str,
    client: Client,
    cache: PathBuf,
    snapshot: PathBuf,
}

impl Files for Remote<'_> {
    fn first(&self, names: &[&str]) -> Result<Option<PathBuf>> {
        if let Some(path) = self.snapshot.as_path().first(names)? {
            return Ok(Some(path));
        }
        fs::create_dir_all(&self.cache).map_err(in_file(&self.cache))?;
        for &name in names {
            // With the usual permissions, since several users may share a cache.
            let partial = tempfile::Builder::new()
                .prefix("tlink-")
                .suffix(".partial")
                .make_in(&self.cache, |path| File::create_new(path))
                .map_err(in_file(&self.cache))?;
            match self.client.download(name, partial.as_file()).map_err(|message| error(self.name, message))? {
                Download::Missing => {}
                Download::OldPickle => return Err(pickle::too_old(self.name)),
                Download::Whole => {
                    let path = self.snapshot.join(name);
                    fs::create_dir_all(&self.snapshot).map_err(in_file(&self.snapshot))?;
                    partial.persist(&path).map_err(in_file(&path))?;
                    return Ok(Some(path));
                }
            }
        }
        Ok(None)
    }
}
