//! `cargo xtask ci --install`: each way to install tlink gives a program that works without the source.
//!
//! No build is told where the checkout is. They start from a temporary clone, which is deleted before the packaged
//! crates are compiled. Every other copy of the source is deleted before any program runs.

use std::ffi::OsStr;
use std::path::{self, Path};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tlink::Document;

use super::steps::Steps;
use super::workspace::{Package, Workspace};
use super::{PYTHON, variable};

/// crates.io takes no more.
const PACKAGE_BYTES: u64 = 10_000_000;

const NOTE: &str = "Colonoscopy on 3 May 2024 showed a polyp. She has had no fever or bleeding since the biopsy.";
const TERMS: &str = "concept,term\nfever,fever\n";
const ANNOTATIONS: &str = "<data><annotations>
<entity><id>1@e</id><span>0,11</span><type>EVENT</type></entity>
<entity><id>2@e</id><span>15,25</span><type>TIMEX3</type></entity>
<relation><id>1@r</id><type>TLINK</type>
<properties><Source>2@e</Source><Type>CONTAINS</Type><Target>1@e</Target></properties></relation>
</annotations></data>";

/// The package declares the component, and holds the module that it names.
const ENTRY_POINT: &str = "import importlib.metadata, importlib.util
(point,) = (own for own in importlib.metadata.distribution('tlink').entry_points if own.group == 'spacy_factories')
assert importlib.util.find_spec(point.module)";

/// Each is a folder with `bin/tlink`.
const GIT: &str = "cargo-git";
const WHEEL: &str = "wheel";
const PIP: &str = "pip-git";
const CRATES: &str = "crates";
const BARE: &str = "no-default-features";
/// The program that depends on `anafora-reader` alone.
const READER: &str = "reader";

struct Trial<'a> {
    steps: &'a mut Steps,
    /// A temporary folder, in which every command runs.
    folder: &'a Path,
}

pub fn check(steps: &mut Steps, cache: Option<&Path>) -> Result<()> {
    let temporary = tempfile::tempdir()?;
    let folder = temporary.path().canonicalize()?;
    ensure!(!folder.starts_with(crate::root().canonicalize()?), "the temporary folder is inside the checkout");
    let cache = path::absolute(cache.unwrap_or(&folder))?;
    let home = cache.join("cargo-home");
    use_own_home(steps, &home)?;
    steps.set("CARGO_TARGET_DIR", cache.join("target"));
    // The commands stay as a user types them. Optimising would take longer, and prove no more.
    steps.set("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");

    let mut trial = Trial { steps, folder: &folder };
    let mut clone = trial.command("git", &["clone", "--quiet"]);
    clone.arg(crate::root()).arg("source");
    trial.steps.run("clone the last commit", clone).context("there is nothing to install")?;
    let workspace = Workspace::read(&folder.join("source"))?;
    let url = format!("file://{}", folder.join("source").display());

    let packaged = trial.package(&workspace, &cache.join("target/package")).is_some();
    let mut installed = vec![(GIT, trial.cargo_install(GIT, &["--git", &url, "tlink"]))];
    installed.extend([(WHEEL, trial.wheel()), (PIP, trial.pip_git(&url))]);
    remove(&folder.join("source"))?;
    remove(&home.join("git"))?;
    if packaged {
        installed.extend(trial.build_packages(&workspace)?);
    }
    remove(&folder.join("packages"))?;
    trial.try_programs(installed.into_iter().filter_map(|(name, outcome)| outcome.map(|()| name)))
}

/// `cargo install --git` leaves a copy of the source in cargo's home, and the user's is not ours to delete from.
fn use_own_home(steps: &mut Steps, home: &Path) -> Result<()> {
    fs::create_dir_all(home)?;
    // It may name a mirror or a proxy.
    let settings = variable("CARGO_HOME").or(env::home_dir().map(|user| user.join(".cargo")));
    if let Some(settings) = settings.map(|folder| folder.join("config.toml")).filter(|file| file.exists()) {
        fs::write(home.join("config.toml"), fs::read(settings)?)?;
    }
    steps.set("CARGO_HOME", home);
    Ok(())
}

impl Trial<'_> {
    fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = self.steps.command(program, arguments);
        command.current_dir(self.folder).env_remove("PYTHONPATH");
        command
    }

    fn cargo(&mut self, name: &str, folder: &Path, arguments: &[&str]) -> Option<()> {
        let mut command = self.steps.cargo(arguments);
        command.current_dir(self.folder.join(folder));
        self.steps.run(name, command).map(drop)
    }

    fn cargo_install(&mut self, name: &str, arguments: &[&str]) -> Option<()> {
        let arguments = [&["install", "--locked", "--root", name], arguments].concat();
        self.cargo(&format!("{name}: install"), Path::new(""), &arguments)
    }

    fn program(&self, installation: &str, name: &str, arguments: &[&str]) -> Command {
        self.command(self.folder.join(installation).join("bin").join(name), arguments)
    }

    /// Unpacks them in `packages`, where they find each other as they would on crates.io.
    fn package(&mut self, workspace: &Workspace, archives: &Path) -> Option<()> {
        // Installing them is the verification, with one build of the dependencies.
        let mut arguments = vec!["package", "--quiet", "--locked", "--no-verify"];
        arguments.extend(workspace.published().flat_map(|package| ["--package", &package.name]));
        self.cargo("package", Path::new("source"), &arguments)?;

        let packages = self.folder.join("packages");
        self.steps.check("each package is under 10 MB, with its README and licences", || {
            fs::create_dir_all(packages.join(".cargo"))?;
            let mut patches = String::from("[patch.crates-io]\n");
            for package in workspace.published() {
                let (name, stem) = (&package.name, stem(package));
                let archive = archives.join(format!("{stem}.crate"));
                let bytes = fs::metadata(&archive)?.len();
                println!("{bytes:>9} {stem}");
                ensure!(bytes < PACKAGE_BYTES, "{name} has {bytes} bytes");
                let unpacked = Command::new("tar").arg("-xzf").arg(archive).current_dir(&packages).status()?;
                ensure!(unpacked.success(), "cannot unpack {name}");
                for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
                    ensure!(packages.join(&stem).join(file).exists(), "{name} has no {file}");
                }
                if name != "tlink" {
                    patches += &format!("{name} = {{ path = '{stem}' }}\n");
                }
            }
            Ok(fs::write(packages.join(".cargo/config.toml"), patches)?)
        })
    }

    fn environment(&mut self, name: &str) -> Option<()> {
        let python = self.steps.get(PYTHON).cloned().unwrap_or("python3".into());
        self.steps.run(&format!("{name}: new environment"), self.command(python, &["-m", "venv", name])).map(drop)
    }

    fn pip_install(&mut self, name: &str, step: &str, arguments: &[&str]) -> Option<()> {
        let pip = self.program(name, "pip", &[&["install", "--no-cache-dir"], arguments].concat());
        self.steps.run(&format!("{name}: {step}"), pip).map(drop)
    }

    fn wheel(&mut self) -> Option<()> {
        self.environment(WHEEL)?;
        let versions = "--constraint=source/crates/tlink-python/tests/requirements.txt";
        self.pip_install(WHEEL, "get maturin", &[versions, "maturin"])?;
        let mut maturin = self.program(WHEEL, "maturin", &["build", "--release", "--locked", "--out=../wheels"]);
        maturin.current_dir(self.folder.join("source"));
        self.steps.run(&format!("{WHEEL}: build"), maturin)?;
        // With no index, a required dependency fails.
        self.pip_install(WHEEL, "install", &["--no-index", "--find-links=wheels", "tlink"])
    }

    fn pip_git(&mut self, url: &str) -> Option<()> {
        self.environment(PIP)?;
        self.pip_install(PIP, "install", &[&format!("git+{url}")])
    }

    fn build_packages(&mut self, workspace: &Workspace) -> Result<[(&'static str, Option<()>); 3]> {
        let tlink = format!("packages/{}", stem(workspace.find("tlink")?));
        // Its lock file expects our crates on crates.io. The others' versions stay as they are.
        self.cargo("point the lock file at the packages", Path::new(&tlink), &["update", "--workspace"]);
        let whole = self.cargo_install(CRATES, &["--path", &tlink]);
        let bare = self.cargo_install(BARE, &["--path", &tlink, "--no-default-features", "--features=cli"]);

        let reader = self.folder.join("packages").join(stem(workspace.find("anafora-reader")?));
        let project = self.folder.join("project");
        fs::create_dir_all(project.join("src"))?;
        fs::copy(reader.join("examples/contains.rs"), project.join("src/main.rs"))?;
        let package = "[package]\nname = 'contains'\nedition = '2024'";
        let dependency = format!("[dependencies]\nanafora-reader.path = '{}'", reader.display());
        fs::write(project.join("Cargo.toml"), format!("{package}\n{dependency}\n"))?;
        Ok([(CRATES, whole), (BARE, bare), (READER, self.cargo_install(READER, &["--path", "project"]))])
    }

    fn try_programs(&mut self, installed: impl Iterator<Item = &'static str>) -> Result<()> {
        let corpus = self.folder.join("corpus/note");
        fs::create_dir_all(&corpus)?;
        fs::write(corpus.join("note"), NOTE)?;
        fs::write(corpus.join("note.Temporal-Relation.gold.completed.xml"), ANNOTATIONS)?;
        fs::write(self.folder.join("note.txt"), NOTE)?;
        fs::write(self.folder.join("terms.csv"), TERMS)?;

        let mut first = None;
        for name in installed {
            let command = match name {
                READER => self.program(name, "contains", &["corpus"]),
                BARE => self.program(name, "tlink", &["extract", "note.txt", "--terms=terms.csv"]),
                _ => self.program(name, "tlink", &["extract", "note.txt"]),
            };
            let Some(output) = self.steps.run(&format!("{name}: run"), command) else { continue };
            self.steps.check(&format!("{name}: result"), || {
                if name == READER {
                    ensure!(output.ends_with("\t3 May 2024\tColonoscopy\n"), "it did not find the link");
                    return Ok(());
                }
                let note: Document = serde_json::from_str(&output)?;
                for kind in ["EVENT", "TIMEX3"] {
                    ensure!(note.entities.iter().any(|entity| entity.kind == kind), "it found no {kind}");
                }
                ensure!(name == BARE || *first.get_or_insert(output.clone()) == output, "it differs from the first");
                Ok(())
            });
            if !matches!(name, READER | BARE) {
                self.try_adapters(name);
            }
            if matches!(name, WHEEL | PIP) {
                let script = "import sys, tlink; assert tlink.load().extract(sys.argv[1]).entities";
                self.steps.run(&format!("{name}: import"), self.program(name, "python", &["-c", script, NOTE]));
                self.steps
                    .run(&format!("{name}: spaCy's entry point"), self.program(name, "python", &["-c", ENTRY_POINT]));
            }
        }
        Ok(())
    }

    /// Each is behind a default feature, which an installation could lose.
    fn try_adapters(&mut self, name: &str) {
        let table = format!("--output={name}.parquet");
        let trials: [(&str, &[&str]); 3] = [
            ("FHIR", &["timeline", "note.txt", "--to=fhir"]),
            ("Parquet", &["extract", "note.txt", &table]),
            ("the service", &["serve", "--help"]),
        ];
        for (adapter, arguments) in trials {
            self.steps.run(&format!("{name}: {adapter}"), self.program(name, "tlink", arguments));
        }
    }
}

fn stem(package: &Package) -> String {
    format!("{}-{}", package.name, package.version)
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}
