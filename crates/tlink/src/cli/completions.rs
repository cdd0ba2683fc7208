//! `tlink completions`.

use std::io::{self, Write};

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Outcome};

/// Print the script with which a shell completes tlink's commands and flags
#[derive(Args)]
#[command(after_help = "\
Examples:
  tlink completions bash > ~/.local/share/bash-completion/completions/tlink
  tlink completions zsh > ~/.zfunc/_tlink
  tlink completions fish > ~/.config/fish/completions/tlink.fish")]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<Outcome> {
        // clap_complete panics if a write fails, as it does on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tlink", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Outcome::Done)
    }
}
