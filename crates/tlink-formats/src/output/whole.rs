//! A single file that is written in one go.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;

use crate::discover::folder_of;
use crate::{Error, Result};

/// The hidden files that this process has made.
static STARTED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) fn remove_all() {
    STARTED.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|path| _ = fs::remove_file(path));
}

/// A hidden file beside the output, which takes its name in [`finish`](Self::finish) and is removed if it is dropped.
pub struct WholeFile {
    file: NamedTempFile,
    out: PathBuf,
    force: bool,
}

impl WholeFile {
    /// Starts the file. Only with `force` does it replace one, whose mode it then has from the start.
    pub fn create(given: &Path, force: bool) -> Result<Self> {
        let out = super::target(given, false)?;
        let mut builder = tempfile::Builder::new();
        let replaced = fs::metadata(&out).ok().map(|there| there.permissions());
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if replaced.is_some() {
            0o600
        } else {
            0o666
        }));
        if replaced.is_some() && !force {
            return Err(Error::Exists { path: given.into() });
        }
        let create = || {
            fs::create_dir_all(folder_of(&out))?;
            let file = builder.prefix(".tlink-").tempfile_in(folder_of(&out))?;
            let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
            started.retain(|path| path.exists());
            started.push(file.path().into());
            replaced.map_or(Ok(()), |mode| file.as_file().set_permissions(mode)).map(|()| file)
        };
        Ok(Self { file: { create }().map_err(Error::io(given))?, out, force })
    }

    /// A handle through which to write it.
    pub fn handle(&self) -> Result<File> {
        self.file.as_file().try_clone().map_err(Error::io(&self.out))
    }

    /// Gives the file its name.
    pub fn finish(self) -> Result<()> {
        let Self { file, out, force } = self;
        file.as_file().sync_all().map_err(Error::io(&out))?;
        match if force { file.persist(&out) } else { file.persist_noclobber(&out) } {
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Err(Error::Exists { path: out }),
            result => result.map(drop).map_err(|failure| Error::io(&out)(failure.error)),
        }
    }
}
