//! Runs commands one after another, goes on past failures, and sums them up at the end.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

#[derive(Default)]
pub struct Steps {
    /// What every command has in its environment besides.
    environment: BTreeMap<&'static str, OsString>,
    summary: Vec<String>,
    failures: usize,
}

impl Steps {
    pub fn set(&mut self, variable: &'static str, value: impl Into<OsString>) {
        self.environment.insert(variable, value.into());
    }

    pub fn get(&self, variable: &str) -> Option<&OsString> {
        self.environment.get(variable)
    }

    /// A command at the top of the workspace.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(crate::root()).envs(&self.environment);
        // `cargo run` set these for xtask. ring's build script watches them, so all that uses it would be built again.
        let is_ours = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours)) {
            command.env_remove(name);
        }
        command
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        self.command(super::variable("CARGO").unwrap_or("cargo".into()), arguments)
    }

    /// Runs a step, and gives its standard output if it passed.
    pub fn run(&mut self, name: &str, command: Command) -> Option<String> {
        self.check(name, || show_and_keep(command))
    }

    /// A step that is not a command.
    pub fn check<T>(&mut self, name: &str, step: impl FnOnce() -> Result<T>) -> Option<T> {
        println!("\n==> {name}");
        let start = Instant::now();
        let result = step();
        self.summary.push(match &result {
            Ok(_) => format!("passed   {name}, {} s", start.elapsed().as_secs()),
            Err(error) => format!("FAILED   {name}: {error:#}"),
        });
        self.failures += usize::from(result.is_err());
        result.ok()
    }

    pub fn skip(&mut self, name: &str, reason: &str) {
        self.summary.push(format!("skipped  {name}: {reason}"));
    }

    pub fn finish(self) -> Result<()> {
        println!("\n{}", self.summary.join("\n"));
        ensure!(self.failures == 0, "{} of the steps failed", self.failures);
        Ok(())
    }
}

fn show_and_keep(mut command: Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let mut child = command.stdout(Stdio::piped()).spawn().with_context(|| format!("cannot start {program}"))?;
    let mut output = String::new();
    for line in BufReader::new(child.stdout.take().context("standard output is piped")?).split(b'\n') {
        let line = format!("{}\n", String::from_utf8_lossy(&line?));
        print!("{line}");
        output += &line;
    }
    let status = child.wait()?;
    ensure!(status.success(), "{status}");
    Ok(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_step_fails_the_run_and_a_skipped_one_does_not() {
        for (failing, flag) in [(false, "--version"), (true, "--no-such-flag")] {
            let mut steps = Steps::default();
            assert_eq!(steps.run("first", steps.cargo(&[flag])).is_none(), failing);
            assert!(steps.run("second", steps.cargo(&["--version"])).unwrap().starts_with("cargo "));
            steps.skip("third", "needs nothing");
            assert_eq!(steps.finish().is_err(), failing);
        }
    }
}
