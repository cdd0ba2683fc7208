//! A working folder, in which output grows and from which a run can go on.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::{Error, ReadOptions, Result, discover};

/// Marks a folder as ours to clear, and is locked while a run uses it.
pub(crate) const MARKER: &str = ".tlink-partial";
/// Is there from just before the content moves until the working folder goes.
const MOVING: &str = "moving";
/// The working folder inside an output folder that exists, which may be a mount point or `.`.
const INSIDE: &str = ".partial";

/// The working folders that this process holds.
static HELD: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A working folder, which only its owner can read and one run holds at a time. It is removed when this is dropped,
/// unless it is to be kept.
pub struct Partial {
    out: PathBuf,
    folder: PathBuf,
    lock: Option<File>,
    keep: bool,
    /// Whether files at `out` may be replaced.
    force: bool,
}

impl Partial {
    /// Makes room for `out`, which is to be a folder or a file. What an earlier run left stays.
    pub fn create(given: &Path, is_folder: bool, force: bool) -> Result<Self> {
        let out = super::target(given, is_folder)?;
        let beside = out.with_added_extension("partial");
        let folder = if out.is_dir() && !beside.join(MARKER).exists() { out.join(INSIDE) } else { beside };
        let was_moving = is_own_move(&out, &folder);
        if !force && !was_moving && is_occupied(&out)? {
            return Err(Error::Exists { path: given.into() });
        }
        let lock = Some(lock(&folder)?);
        HELD.lock().unwrap_or_else(PoisonError::into_inner).push(folder.clone());
        let partial = Self { lock, out, folder, keep: was_moving, force: force || was_moving };
        if was_moving && partial.out.is_file() && !partial.content().exists() {
            fs::copy(&partial.out, partial.content()).map_err(Error::io(given))?;
        }
        Ok(partial)
    }

    /// The working folder, where a run can leave what it needs in order to resume.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file or folder to write.
    pub fn content(&self) -> PathBuf {
        self.folder.join("output")
    }

    /// Removes any content that an earlier run left.
    pub fn clear(&self) -> Result<()> {
        let content = self.content();
        match if content.is_dir() { fs::remove_dir_all(&content) } else { fs::remove_file(&content) } {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io(&content)(error)),
            _ => Ok(()),
        }
    }

    /// Whether the working folder, if it holds anything, outlives a run that fails. By default it does not.
    pub fn keep(&mut self, keep: bool) {
        self.keep = keep;
    }

    /// Gives the content its name, and removes the working folder. The result is the number of older documents that
    /// stay in an output folder beside the new ones.
    pub fn finish(mut self) -> Result<usize> {
        if !self.force && is_occupied(&self.out)? {
            return Err(Error::Exists { path: self.out.clone() });
        }
        let mut moves = Vec::new();
        plan(self.content(), self.out.clone(), &mut moves)?;
        let replaced = HashSet::<&Path>::from_iter(moves.iter().map(|(_, to)| to.as_path()));
        let options = ReadOptions { every_annotation_file: true, ..ReadOptions::corpus() };
        let there =
            self.out.is_dir().then(|| discover::sources(&self.out, &options).ok()).flatten().unwrap_or_default();
        let older = there.0.iter().filter(|source| !replaced.contains(&*source.path)).count();

        fs::write(self.folder.join(MOVING), []).map_err(Error::io(&self.folder))?;
        moves.iter().try_for_each(|(from, to)| fs::rename(from, to).map_err(Error::io(to)))?;
        self.keep = false;
        Ok(older)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        HELD.lock().unwrap_or_else(PoisonError::into_inner).retain(|held| *held != self.folder);
        // Windows does not remove an open file. What cannot be removed now is cleared by the next run.
        drop(self.lock.take());
        if (self.keep || std::thread::panicking()) && holds_more_than(&self.folder, MARKER).unwrap_or(true) {
            return warn_of(&self.folder);
        }
        // The marks go last, so that a kill meanwhile leaves a folder that the next run knows.
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.file_name() != MARKER && entry.file_name() != MOVING {
                fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path())).ok();
            }
        }
        fs::remove_dir_all(&self.folder).ok();
    }
}

pub(super) fn warn_of_all() {
    HELD.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|folder| warn_of(folder));
}

fn warn_of(folder: &Path) {
    let folder = folder.display();
    tracing::warn!(
        "{folder} is left behind, and holds words of the notes: the same command goes on from it, or delete it"
    );
}

fn is_occupied(out: &Path) -> Result<bool> {
    if out.is_dir() { holds_more_than(out, INSIDE) } else { Ok(out.exists()) }
}

/// Whether a run was killed while it moved its content, and nothing has been written at `out` since.
fn is_own_move(out: &Path, folder: &Path) -> bool {
    let Ok(moved) = fs::metadata(folder.join(MOVING)).and_then(|mark| mark.modified()) else { return false };
    let entries = walkdir::WalkDir::new(out).into_iter().filter_entry(|entry| entry.path() != folder).flatten();
    let mut files = entries.filter(|entry| entry.file_type().is_file());
    files.all(|file| file.metadata().is_ok_and(|file| file.modified().is_ok_and(|written| written <= moved)))
}

fn lock(folder: &Path) -> Result<File> {
    let marker = folder.join(MARKER);
    if folder.is_symlink()
        || (folder.exists() && !marker.exists() && (!folder.is_dir() || holds_more_than(folder, MOVING)?))
    {
        return Err(Error::invalid(folder, None, "this name is needed for unfinished output: move what is there"));
    }
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    // Nothing is in it yet. Some mounted file systems have no modes to set.
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700)).ok();
    let file = File::create(&marker).map_err(Error::io(&marker))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::invalid(folder, None, "another run is writing this output")),
        // Some network file systems have no locks.
        _ => Ok(file),
    }
}

fn holds_more_than(folder: &Path, name: &str) -> Result<bool> {
    let mut entries = fs::read_dir(folder).map_err(Error::io(folder))?;
    Ok(entries.any(|entry| !entry.is_ok_and(|entry| entry.file_name() == name)))
}

/// Lists the renames that merge `from` into `to`, so that a clash is found before anything has moved.
fn plan(from: PathBuf, to: PathBuf, moves: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
    match fs::symlink_metadata(&to) {
        Ok(there) if there.is_dir() != from.is_dir() => {
            return Err(Error::invalid(&to, None, "a file and a folder cannot replace each other: move this one"));
        }
        Ok(there) if there.is_dir() => {
            for entry in
                fs::read_dir(&from).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(Error::io(&from))?
            {
                plan(entry.path(), to.join(entry.file_name()), moves)?;
            }
        }
        Ok(there) if there.is_file() => {
            // Notes that only their owner could read stay so.
            fs::set_permissions(&from, there.permissions()).map_err(Error::io(&from))?;
            moves.push((from, to));
        }
        _ => moves.push((from, to)),
    }
    Ok(())
}
