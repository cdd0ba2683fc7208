//! `cargo xtask ci`: the lints, and each crate's tests on their own.

mod cuda;
mod ignored;
mod steps;

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Deserialize;

use self::steps::Steps;

const DATA: &str = "TLINK_DATA";
const PYTHON: &str = "TLINK_PYTHON";
/// The crates that depend on this one use candle. In the release profile they find it built already, for xtask.
const SHARED_BUILD: &str = "shared-build";

/// Check the formatting, run the lints, and test each crate on its own
#[derive(Args)]
#[command(after_help = "\
Environment:
  TLINK_DATA    a folder of corpora, for the tests that need them
  TLINK_PYTHON  a Python with the packages in .ci/requirements.txt, for ruff, mypy and the tests that need it
  CUDA_HOME     the CUDA toolkit, for --cuda")]
#[group(multiple = false)]
pub struct Ci {
    /// Only test this crate
    #[arg(long = "crate", value_name = "NAME")]
    only: Option<String>,
    /// Only check the formatting and run the lints
    #[arg(long)]
    lint: bool,
    /// Only check the CUDA build, which needs the toolkit but no GPU
    #[arg(long)]
    cuda: bool,
}

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
}

impl Ci {
    pub fn run(&self) -> Result<()> {
        let (workspace, mut steps) = (Workspace::read()?, Steps::default());
        if self.cuda {
            cuda::check(&mut steps, &workspace.target_directory.join("cuda"))?;
            return steps.finish();
        }
        // Each crate's tests run in its own folder, so the paths must not be relative.
        if let Some(data) = variable(DATA) {
            ensure!(data.is_dir(), "{DATA} is {}, which is not a folder", data.display());
            steps.set(DATA, path::absolute(data)?);
        }
        if let Some(python) = variable(PYTHON) {
            let on_path = python.parent() == Some(Path::new(""));
            steps.set(PYTHON, if on_path { python } else { path::absolute(python)? });
        }
        if self.only.is_none() {
            lint(&mut steps);
        }
        if !self.lint {
            workspace.select(self.only.as_deref())?.into_iter().for_each(|package| test(&mut steps, package));
        }
        steps.finish()
    }
}

impl Workspace {
    fn read() -> Result<Self> {
        let output = Steps::default().cargo(&["metadata", "--no-deps", "--format-version=1"]).output()?;
        ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).context("cannot read cargo's metadata")
    }

    fn select(&self, only: Option<&str>) -> Result<Vec<&Package>> {
        let all = self.packages.iter().filter(|package| package.name != SHARED_BUILD);
        let chosen = Vec::from_iter(all.clone().filter(|package| only.is_none_or(|name| name == package.name)));
        let names = Vec::from_iter(all.map(|package| package.name.as_str()));
        ensure!(!chosen.is_empty(), "there is no such crate; choose one of {}", names.join(", "));
        Ok(chosen)
    }
}

fn lint(steps: &mut Steps) {
    steps.run("rustfmt", steps.cargo(&["fmt", "--all", "--check"]));
    // Never --all-features: `cuda` needs the toolkit.
    steps.run("clippy", steps.cargo(&["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]));
    let python: [(&str, &[&str]); 3] = [
        ("ruff check", &["-m", "ruff", "check"]),
        ("ruff format", &["-m", "ruff", "format", "--check"]),
        ("mypy", &["-m", "mypy", "--strict", "xtask/peers"]),
    ];
    for (name, arguments) in python {
        match steps.get(PYTHON) {
            Some(python) => _ = steps.run(name, steps.command(python, arguments)),
            None => steps.skip(name, &format!("needs {PYTHON}")),
        }
    }
}

fn test(steps: &mut Steps, Package { name, dependencies }: &Package) {
    let mut cargo = vec!["test", "--no-fail-fast", "--package", name];
    if dependencies.iter().any(|dependency| dependency.name == SHARED_BUILD) {
        cargo.push("--release");
    }
    let Some(output) = steps.run(name, steps.cargo(&[&cargo[..], &["--", "--format=pretty"]].concat())) else { return };
    let (runnable, skipped) = ignored::sort(&output, |variable| steps.get(variable).is_some());
    if !runnable.is_empty() {
        let arguments = [&cargo[..], &["--tests", "--", "--ignored", "--exact"], &runnable].concat();
        steps.run(&format!("{name}: ignored tests ({})", runnable.len()), steps.cargo(&arguments));
    }
    skipped.iter().for_each(|(reason, count)| steps.skip(&format!("{name}: ignored tests ({count})"), reason));
}

/// A path from the environment. An empty variable counts as none.
fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
