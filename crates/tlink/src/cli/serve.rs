//! `tlink serve`.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::{env, panic};

use clap::{Args, value_parser};
use tlink::bulk::Job;
use tlink::formats::Encoding;
use tlink::serve::{Engine, Options, Server};
use tlink::{DateOrder, Error};

use super::annotator::{Annotator, Finding};
use super::input::Input;
use super::{Global, Outcome};

/// A token is never a flag's value, which every user of the machine can see.
const TOKEN: &str = "TLINK_TOKEN";

/// Give extract and timeline over HTTP, with a page to paste a note into
#[derive(Args)]
#[command(after_help = "\
It prints its address once it is ready, and /openapi.json describes it. Ctrl-C or SIGTERM ends it when the requests in \
hand are answered.

Examples:
  tlink serve --terms data/examples/terms.csv
  curl localhost:8000/extract --json '{\"text\": \"No fever since 3 May 2024.\"}'
  tlink serve --host 0.0.0.0 --token-file token.txt --allow-host notes.example.org")]
pub struct Serve {
    /// The port to listen on, or 0 for any free one
    #[arg(long, default_value_t = Options::default().address.port())]
    port: u16,
    /// The address to listen on. Any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", value_parser = address, default_value_t = Options::default().address.ip())]
    host: IpAddr,
    /// A file with the token that clients must send [default: the variable TLINK_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// A name by which clients call the service, besides localhost and its addresses; may be repeated
    #[arg(long = "allow-host", value_name = "NAME", value_parser = host_name)]
    hosts: Vec<String>,
    /// The largest request, in MiB
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..=64))]
    #[arg(default_value_t = Options::default().request_bytes >> 20)]
    max_request: u32,
    /// The most requests in hand at once
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    #[arg(default_value_t = Options::default().queue)]
    queue: u16,
    #[command(flatten)]
    finding: Finding,
    #[command(flatten)]
    annotator: Annotator,
    #[command(flatten)]
    keys: Keys,
}

/// Those of the flags for reading that concern JSON.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
struct Keys {
    /// The key that holds the note
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The key that holds the note's id
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The key that holds the note's date, or none
    #[arg(long, value_name = "NAME")]
    date_column: Option<String>,
    /// The key that holds the patient's id, or none
    #[arg(long, value_name = "NAME")]
    patient_column: Option<String>,
    /// How to read a date such as 01/02/2024: dmy, mdy or ymd [default: as the note and its request show]
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The encoding of terms and cues that are not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    encoding: Encoding,
}

impl Serve {
    pub fn run(self, global: &Global) -> anyhow::Result<Outcome> {
        let mut options = Options::default();
        let token = match &self.token_file {
            Some(file) => Some(Encoding::default().read(file)?),
            None => env::var_os(TOKEN).map(|token| token.to_string_lossy().into_owned()),
        };
        (options.address, options.token) = ((self.host, self.port).into(), token.map(|token| token.trim().into()));
        (options.hosts, options.request_bytes, options.queue) = (self.hosts, self.max_request << 20, self.queue);
        options.threads = global.threads.map_or(0, usize::from);
        options
            .check()
            .map_err(|error| Error::Usage(format!("{error}: give it in --token-file FILE or in {TOKEN}")))?;

        let Keys { text_column, id_column, date_column, patient_column, date_order, encoding } = self.keys;
        let input =
            Input { text_column, id_column, date_column, patient_column, date_order, encoding, ..Input::default() };
        let mut job = Job::new("-", "-");
        self.annotator.configure(&mut job, self.finding, &input, global)?;
        let server = Server::bind(Engine::new(&job.setup, job.reading)?, &options)?;

        // A panic's message can quote a note.
        panic::set_hook(Box::new(|fault| {
            let place = fault.location().map(ToString::to_string).unwrap_or_default();
            tracing::error!("tlink met a fault of its own at {place}, and goes on");
        }));
        server.stop_on_signals()?;
        if !self.host.is_loopback() {
            tracing::warn!("notes and the token will cross the network unencrypted, unless a proxy in front adds TLS");
        }
        // Whoever started it need not be reading.
        writeln!(io::stdout(), "listening on http://{}", server.address()).ok();
        server.run()?;
        Ok(Outcome::Done)
    }
}

fn address(text: &str) -> Result<IpAddr, &'static str> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    text.trim_matches(['[', ']']).parse().map_err(|_| "expected an address such as 127.0.0.1, ::1 or 0.0.0.0")
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_'));
    is_name.then(|| text.into()).ok_or("expected a name such as notes.example.org, with no port")
}
