//! The workspace's crates, as `cargo metadata` gives them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::steps::Steps;

/// Selected beside any other crate, it gives their dependencies the features that they have for xtask.
pub const SHARED_BUILD: &str = "shared-build";

#[derive(Deserialize)]
pub struct Workspace {
    packages: Vec<Package>,
    pub target_directory: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub features: BTreeMap<String, Vec<String>>,
    pub targets: Vec<Target>,
    dependencies: Vec<Dependency>,
    /// The registries to which it is restricted, if it is.
    publish: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    pub doctest: bool,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
}

impl Workspace {
    pub fn read(root: &Path) -> Result<Self> {
        let mut command = Steps::default().cargo(&["metadata", "--no-deps", "--format-version=1"]);
        let output = command.current_dir(root).output()?;
        ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).context("cannot read cargo's metadata")
    }

    pub fn tested(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| package.name != SHARED_BUILD)
    }

    pub fn published(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| package.publish.is_none())
    }

    pub fn find(&self, name: &str) -> Result<&Package> {
        self.tested().find(|package| package.name == name).with_context(|| {
            let names = Vec::from_iter(self.tested().map(|package| package.name.as_str()));
            format!("there is no such crate; choose one of {}", names.join(", "))
        })
    }
}

impl Package {
    /// The crates that use candle do. In the release profile they find it built already.
    pub fn uses_shared_build(&self) -> bool {
        self.dependencies.iter().any(|dependency| dependency.name == SHARED_BUILD)
    }

    /// The name of its library, which cargo lists first.
    pub fn library(&self) -> &str {
        &self.targets[0].name
    }
}
