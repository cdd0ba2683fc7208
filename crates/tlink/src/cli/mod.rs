//! The command line: the flags that every command takes, and which command to run.

mod annotator;
mod check;
mod completions;
mod convert;
mod evaluate;
mod extract;
mod input;
mod log;
mod output;
mod predict;
mod progress;
mod review;
#[cfg(feature = "serve")]
mod serve;
mod timeline;
mod train;

use std::ffi::OsString;
use std::io;

use clap::{ArgAction, Args, Parser, Subcommand};

/// Finds how the events in a clinical note relate in time.
#[derive(Parser)]
#[command(name = "tlink", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    Extract(Box<extract::Extract>),
    Timeline(Box<timeline::Timeline>),
    Review(Box<review::Review>),
    #[cfg(feature = "serve")]
    Serve(Box<serve::Serve>),
    Check(check::Check),
    Convert(convert::Convert),
    Train(Box<train::Train>),
    Predict(Box<predict::Predict>),
    Evaluate(Box<evaluate::Evaluate>),
    Completions(completions::Completions),
}

#[cfg(unix)]
impl Command {
    /// Whether it finishes its work on Ctrl-C or `kill`, and so must not be ended there and then.
    fn heeds_signals(&self) -> bool {
        #[cfg(feature = "serve")]
        if let Self::Serve(_) = self {
            return true;
        }
        false
    }
}

/// The flags that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Where models run: cpu, cuda or cuda:N
    #[arg(long, global = true, default_value = "cpu")]
    pub device: tlink::Device,
    // No long form: `evaluate --verbose` has the meaning that anaforatools gives it.
    /// Say more on standard error; twice for more still
    #[arg(short = 'v', global = true, action = ArgAction::Count)]
    pub verbosity: u8,
    /// Print no progress or warnings
    #[arg(short, long, global = true, conflicts_with = "verbosity")]
    pub quiet: bool,
}

/// How a command that ran to its end went.
pub(crate) enum Outcome {
    /// Exit 0.
    Done,
    /// Exit 1: the command has already said what is wrong with the data.
    BadData,
    /// Exit 3: a bulk run passed over some notes.
    PassedOver,
}

impl From<tlink::bulk::Tally> for Outcome {
    fn from(tally: tlink::bulk::Tally) -> Self {
        if tally.passed_over == 0 { Self::Done } else { Self::PassedOver }
    }
}

/// Runs the command in `arguments`, of which the first is the program's name, and gives its exit code.
///
/// It sets up the process's log and threads, so call it only once.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            // There is nowhere left to say that this failed.
            usage.print().ok();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match run(cli) {
        Ok(Outcome::Done) => 0,
        Ok(Outcome::BadData) => 1,
        Ok(Outcome::PassedOver) => 3,
        Err(error) if error.chain().any(is_closed_pipe) => 0,
        Err(error) => {
            tracing::error!("{error:#}");
            if matches!(error.downcast_ref(), Some(tlink::Error::Usage(_))) { 2 } else { 1 }
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    let kind = kind.or_else(|| error.downcast_ref().and_then(serde_json::Error::io_error_kind));
    kind.or_else(|| error.downcast_ref().and_then(tlink::Error::io_kind)) == Some(io::ErrorKind::BrokenPipe)
}

/// On Ctrl-C or `kill`, says what is left behind before the process ends.
#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            tlink_formats::output::abandon_all();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    });
    Ok(())
}

fn run(Cli { command, global }: Cli) -> anyhow::Result<Outcome> {
    log::start(&global);
    #[cfg(unix)]
    if !command.heeds_signals() {
        watch_signals()?;
    }
    if let Some(threads) = global.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match command {
        Command::Extract(command) => command.run(&global),
        Command::Timeline(command) => command.run(&global),
        Command::Review(command) => command.run(&global),
        #[cfg(feature = "serve")]
        Command::Serve(command) => command.run(&global),
        Command::Completions(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Convert(command) => command.run(),
        Command::Train(command) => command.run(&global),
        Command::Predict(command) => command.run(&global),
        Command::Evaluate(command) => command.run(),
    }
}

#[test]
fn no_flags_clash() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
