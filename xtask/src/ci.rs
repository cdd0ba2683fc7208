//! `cargo xtask ci`: the lints, and each crate's tests on their own.

mod cuda;
mod ignored;
mod install;
mod python;
mod steps;
mod workspace;

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use self::steps::Steps;
use self::workspace::{Package, SHARED_BUILD, Workspace};

const DATA: &str = "TLINK_DATA";
const PYTHON: &str = "TLINK_PYTHON";
const CHROMIUM: &str = "TLINK_CHROMIUM";

/// The features that tlink turns on in its crates by default, and with which they are tested.
const FEATURES: [&str; 3] = ["fhir", "hub", "parquet"];

/// Check the formatting, run the lints, and test each crate on its own
#[derive(Args)]
#[command(after_help = "\
Environment:
  TLINK_DATA      a folder of corpora, for the tests that need them
  TLINK_PYTHON    a Python with the packages that .ci/run installs, for ruff, mypy and the tests that need it
  TLINK_CHROMIUM  the Chromium browser, for the tests of the timeline page
  CUDA_HOME       the CUDA toolkit, for --cuda")]
#[group(multiple = false)]
pub struct Ci {
    /// Only test this crate, with no features but those that it asks for
    #[arg(long = "crate", value_name = "NAME")]
    only: Option<String>,
    /// Only check the formatting, the lints and the documentation
    #[arg(long)]
    lint: bool,
    /// Only check the CUDA build, which needs the toolkit but no GPU
    #[arg(long)]
    cuda: bool,
    /// Only check that the last commit installs in every way. CACHE keeps the compiled dependencies for another run
    #[arg(long, value_name = "CACHE")]
    install: Option<Option<PathBuf>>,
    /// Rewrite the snapshots in tests/compatibility, and make any stored model that is missing
    #[arg(long)]
    refresh: bool,
}

impl Ci {
    pub fn run(&self) -> Result<()> {
        let (workspace, mut steps) = (Workspace::read(crate::root())?, Steps::default());
        // Each crate's tests run in its own folder, so the paths must not be relative.
        if let Some(data) = variable(DATA) {
            ensure!(data.is_dir(), "{DATA} is {}, which is not a folder", data.display());
            steps.set(DATA, path::absolute(data)?);
        }
        for (name, program) in [PYTHON, CHROMIUM].into_iter().filter_map(|name| Some((name, variable(name)?))) {
            let on_path = program.parent() == Some(Path::new(""));
            steps.set(name, if on_path { program } else { path::absolute(program)? });
        }

        if self.cuda {
            cuda::check(&mut steps, &workspace.target_directory.join("cuda"))?;
        } else if let Some(cache) = &self.install {
            install::check(&mut steps, cache.as_deref())?;
        } else if self.refresh {
            refresh(&mut steps);
        } else if self.lint {
            lint(&mut steps);
        } else if let Some(name) = &self.only {
            test(&mut steps, &workspace, workspace.find(name)?, false);
        } else {
            lint(&mut steps);
            // One build keeps every core busy. The steps after it only run what it has made.
            steps.run("build", steps.cargo(&["build", "--release", "--workspace", "--lib", "--bins", "--tests"]));
            workspace.tested().for_each(|package| test(&mut steps, &workspace, package, true));
        }
        steps.finish()
    }
}

/// In the release profile the macros and build scripts are compiled already, for xtask.
fn lint(steps: &mut Steps) {
    steps.run("rustfmt", steps.cargo(&["fmt", "--all", "--check"]));
    // Never --all-features: `cuda` needs the toolkit.
    steps.run("clippy", steps.cargo(&["clippy", "--release", "--workspace", "--all-targets", "--", "-D", "warnings"]));
    // The features and the profile are clippy's, so the dependencies are checked already.
    let mut doc = steps.cargo(&["doc", "--release", "--workspace", "--lib", "--no-deps", "--keep-going"]);
    doc.env("RUSTDOCFLAGS", "-D warnings");
    steps.run("rustdoc", doc);
    python::lint(steps);
}

/// With `share`, the crate's dependencies get the whole workspace's features, so that none is compiled again.
fn test(steps: &mut Steps, workspace: &Workspace, package: &Package, share: bool) {
    let name = &package.name;
    if name == python::CRATE {
        return python::test(steps, workspace, package);
    }
    let mut cargo = vec!["test", "--no-fail-fast", "--package", name];
    if share || package.uses_shared_build() {
        cargo.extend(["--release", "--package", SHARED_BUILD]);
    }
    for feature in FEATURES.into_iter().filter(|&feature| package.features.contains_key(feature)) {
        cargo.extend(["--features", feature]);
    }
    let with = |steps: &Steps, arguments: &[&str]| steps.cargo(&[&cargo[..], arguments].concat());

    // Naming the targets leaves out the examples, which clippy has checked.
    if let Some(output) = steps.run(name, with(steps, &["--tests", "--", "--format=pretty"])) {
        let (runnable, skipped) = ignored::sort(&output, |variable| steps.get(variable).is_some());
        if !runnable.is_empty() {
            let arguments = [&["--tests", "--", "--ignored", "--exact"], &runnable[..]].concat();
            steps.run(&format!("{name}: ignored tests ({})", runnable.len()), with(steps, &arguments));
        }
        skipped.iter().for_each(|(reason, count)| steps.skip(&format!("{name}: ignored tests ({count})"), reason));
    }
    if package.targets.iter().any(|target| target.doctest) {
        steps.run(&format!("{name}: doctests"), with(steps, &["--doc"]));
    }
}

fn refresh(steps: &mut Steps) {
    let mut tests = steps.cargo(&["test", "--release", "--package=tlink", "--test=cli", "compatibility::"]);
    tests.env("UPDATE_EXPECT", "1");
    steps.run("flags, fields and stored files", tests);
}

/// A path from the environment. An empty variable counts as none.
fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
