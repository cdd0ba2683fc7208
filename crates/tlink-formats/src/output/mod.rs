//! Where output goes. It takes its name only when it is whole, and never takes an input's.

mod partial;
mod whole;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use self::partial::MARKER;
pub use self::partial::Partial;
pub use self::whole::WholeFile;
use crate::{Error, Result};

/// For a process that is about to be killed: removes its unfinished files, and says which working folders stay.
pub fn abandon_all() {
    whole::remove_all();
    partial::warn_of_all();
}

/// Whether `path` is standard input or output, a pipe or a device, which must be used as it is and only once.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || (path.exists() && !path.is_file() && !path.is_dir())
}

/// Whether the name of `out` asks for gzip.
pub fn is_zipped(out: &Path) -> bool {
    out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// A name's extension in lower case, before any `.gz`.
pub fn extension(path: &Path) -> String {
    let name = if is_zipped(path) { path.with_extension("") } else { path.into() };
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Refuses an output that is one of the `inputs`, holds one, or lies in a folder that is one. `-` stands for the file
/// to which the shell has tied standard input or output, if it has.
pub fn refuse_overlap(out: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let locate = |path: &Path, stream: &str| {
        let path = resolved(if path == Path::new("-") { Path::new(stream) } else { path });
        path.filter(|path| !is_stream(path) && !path.starts_with("/dev") && !path.starts_with("/proc"))
    };
    let Some(output) = locate(out, "/dev/stdout") else { return Ok(()) };
    for given in inputs {
        let (given, name) = (given.as_ref(), given.as_ref().display());
        let message = match locate(given, "/dev/stdin").filter(|input| input.exists()) {
            Some(input) if input == output => format!("the output would replace the input {name}"),
            Some(input) if input.starts_with(&output) => format!("the output would hold the input {name}"),
            Some(input) if output.starts_with(&input) => {
                format!("the output would lie in the input {name}, and be read as part of it by the next run")
            }
            _ => continue,
        };
        return Err(Error::invalid(out, None, message + ": put it somewhere else"));
    }
    Ok(())
}

/// The absolute path with its links followed, as far as it exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let mut known =
        path.ancestors().filter_map(|start| Some((fs::canonicalize(start).ok()?, path.strip_prefix(start).ok()?)));
    let (mut resolved, rest) = known.next()?;
    for name in rest {
        if name == ".." {
            resolved.pop();
        } else {
            resolved.push(name);
        }
    }
    Some(resolved)
}

/// Where `given` leads. Links are followed, so that a rename stays on one file system.
fn target(given: &Path, is_folder: bool) -> Result<PathBuf> {
    let out = fs::canonicalize(given).unwrap_or_else(|_| given.components().collect());
    if out.exists() && out.is_dir() != is_folder {
        let message = if is_folder { "expected a folder, found a file" } else { "expected a file, found a folder" };
        return Err(Error::invalid(given, None, message));
    } else if !out.is_dir() && out.file_name().is_none() {
        return Err(Error::invalid(given, None, "expected a name for the output"));
    }
    Ok(out)
}
