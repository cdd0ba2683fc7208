//! The rivals, which are Python scripts that print one rate.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs a script of `xtask/peers`, with any texts as JSON on its standard input. `needs` is what pip must install.
pub fn rate(python: &Path, script: &str, arguments: &[String], texts: &[&str], needs: &str) -> Result<f64> {
    let mut command = Command::new(python);
    command.arg(crate::root().join("xtask/peers").join(script)).args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::inherit());
    let mut peer = command.spawn().with_context(|| format!("cannot run {}", python.display()))?;
    if let Some(mut input) = peer.stdin.take() {
        // If the peer has failed already, its status says more than this error.
        input.write_all(&serde_json::to_vec(texts)?).ok();
    }
    let output = peer.wait_with_output()?;
    ensure!(
        output.status.success(),
        "{script} failed; `{} -m pip install {needs}` installs its needs",
        python.display()
    );
    String::from_utf8(output.stdout)?.trim().parse().with_context(|| format!("{script} printed no number"))
}

/// The rates of turns that tlink and a rival took one after the other.
#[derive(Default)]
pub struct Turns {
    pub ours: Vec<f64>,
    pub theirs: Vec<f64>,
}

impl Turns {
    pub fn our_rate(&self) -> f64 {
        median(&mut self.ours.clone())
    }

    /// The rival's rate and the ratio, if it ran, and both as columns with the range of the turns' ratios.
    pub fn comparison(&self) -> Option<(f64, f64, String)> {
        let mut ratios = Vec::from_iter(self.ours.iter().zip(&self.theirs).map(|(ours, theirs)| ours / theirs));
        (!ratios.is_empty()).then(|| {
            let (theirs, ratio) = (median(&mut self.theirs.clone()), median(&mut ratios));
            (theirs, ratio, format!(" {theirs:>9.1} {ratio:>7.2} ({:.2}, {:.2})", ratios[0], ratios[ratios.len() - 1]))
        })
    }
}

/// Sorts the values too.
pub fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
