//! The project's chores. This is a client of tlink's public API, with no modelling logic of its own.

mod bench;
mod ci;
mod model;
mod reproduce;
mod saved;
mod synthetic;

use std::path::Path;

use clap::{Parser, Subcommand};
use tlink::Device;

// As in the `tlink` command, which `bench` stands for.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(
    name = "cargo xtask",
    bin_name = "cargo xtask",
    about = "Reproduce the papers, rebuild the English model, time the kernels, run the checks"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where models run: cpu, cuda or cuda:N
    #[arg(long, global = true, default_value = "cpu")]
    device: Device,
}

#[derive(Subcommand)]
enum Command {
    Reproduce(reproduce::Reproduce),
    Model(model::Rebuild),
    Bench(bench::Bench),
    Ci(ci::Ci),
    #[command(hide = true)]
    SyntheticThyme(synthetic::SyntheticThyme),
}

fn main() -> anyhow::Result<()> {
    let Cli { command, threads, device } = Cli::parse();
    rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build_global()?;
    tracing_subscriber::fmt().without_time().with_target(false).with_writer(std::io::stderr).init();
    match command {
        Command::Reproduce(reproduce) => reproduce.run(device),
        Command::Model(rebuild) => rebuild.run(device),
        Command::Bench(bench) => bench.run(device),
        Command::Ci(ci) => ci.run(),
        Command::SyntheticThyme(synthetic) => synthetic.run(),
    }
}

/// The top of the workspace.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
