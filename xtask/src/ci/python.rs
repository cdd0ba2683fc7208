//! The lints of all Python, and the tests of the Python package.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;

use super::PYTHON;
use super::steps::Steps;
use super::workspace::{Package, SHARED_BUILD, Workspace};

pub const CRATE: &str = "tlink-python";
const SOURCE: &str = "crates/tlink-python/python";

pub fn lint(steps: &mut Steps) {
    let lints: [(&str, &[&str]); 3] = [
        ("ruff check", &["-m", "ruff", "check"]),
        ("ruff format", &["-m", "ruff", "format", "--check"]),
        ("mypy", &["-m", "mypy", "--strict", SOURCE, "xtask/peers"]),
    ];
    for (name, arguments) in lints {
        match steps.get(PYTHON) {
            Some(python) => _ = steps.run(name, steps.command(python, arguments)),
            None => steps.skip(name, &format!("needs {PYTHON}")),
        }
    }
}

/// Puts the extension beside the package's source. maturin would compile every dependency again, with other features.
pub fn test(steps: &mut Steps, workspace: &Workspace, package: &Package) {
    let Some(python) = steps.get(PYTHON) else { return steps.skip(CRATE, &format!("needs {PYTHON}")) };
    let source = crate::root().join(SOURCE);
    let mut pytest = steps.command(python, &["-m", "pytest", "-rs"]);
    pytest.env("PYTHONPATH", &source);

    let build = steps.cargo(&["build", "--release", "--package", CRATE, "--package", SHARED_BUILD]);
    let library = workspace.target_directory.join(format!("release/{DLL_PREFIX}{}{DLL_SUFFIX}", package.library()));
    let copy = || Ok(fs::copy(library, source.join("tlink/_native.abi3.so"))?);
    if steps.run(&format!("{CRATE}: build"), build).is_some() && steps.check(&format!("{CRATE}: copy"), copy).is_some()
    {
        steps.run(CRATE, pytest);
    }
}
