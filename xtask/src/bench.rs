//! `cargo xtask bench`: the networks at their published sizes and whole notes, alone or in turn with PyTorch.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use tlink::train::{EncoderWorkload, Workload};
use tlink::{Device, Document, Extractor, Model, Recipe};

const WORDS: usize = 20_000;
/// Windows in a batch, and tokens in a window.
const LSTM_SHAPE: (usize, usize) = (1024, 40);
const CNN_SHAPE: (usize, usize) = (50, 95);
const BERT_SHAPE: (usize, usize) = (8, 128);
const BERT_BASE: &str = r#"{"vocab_size": 30522, "max_position_embeddings": 512, "hidden_size": 768,
    "intermediate_size": 3072, "num_attention_heads": 12, "num_hidden_layers": 12}"#;

/// Time training and prediction, in examples a second
#[derive(Args)]
pub struct Bench {
    /// The cases to time [default: the papers' networks, and sgemm]
    cases: Vec<Case>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Run PyTorch in turn, with this Python [default: python3], and print the ratios
    #[arg(long, value_name = "PYTHON", num_args = 0..=1, default_missing_value = "python3", require_equals = true)]
    pytorch: Option<PathBuf>,
    /// How many turns each side takes with --pytorch
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// How long to time each case in each turn
    #[arg(long, default_value_t = 4)]
    seconds: u16,
    /// The notes for the case `notes` [default: the sample's]
    #[arg(long, value_name = "PATH")]
    notes: Option<PathBuf>,
    /// The model for that case [default: the ready-made one]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Let tlink's side of the transformer cases multiply in bfloat16
    #[arg(long)]
    bfloat16: bool,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Case {
    LstmTrain,
    JointTrain,
    LstmPredict,
    CnnTrain,
    CnnPredict,
    /// GFLOP/s of a matrix product: ours on the CPU with its operands in the cache, which is the machine's peak
    Sgemm,
    TransformerTrain,
    TransformerPredict,
    /// Words a second of `extract`, or of `predict` if the model only links. PyTorch runs bert-base on the same text
    Notes,
}

/// The quick cases, which need no download.
const USUAL: [Case; 6] =
    [Case::LstmTrain, Case::JointTrain, Case::LstmPredict, Case::CnnTrain, Case::CnnPredict, Case::Sgemm];

impl Bench {
    pub fn run(&self, device: Device) -> Result<()> {
        let cases = if self.cases.is_empty() { &USUAL[..] } else { &self.cases };
        let (threads, instructions) = (rayon::current_num_threads(), Workload::peak(0).0);
        let mut figures = Map::new();
        if !self.json {
            println!(
                "tlink on {device}, {threads} threads, {instructions}. Examples a second; words for notes, GFLOP for sgemm."
            );
            let peer = if self.pytorch.is_some() { "   PyTorch   ratio (lowest, highest)" } else { "" };
            println!("{:<19} {:>8}{peer}", "case", "tlink");
        }
        for &case in cases {
            let name = case.to_possible_value().context("every case has a name")?.get_name().to_owned();
            let (mut ours, mut theirs) = (Vec::new(), Vec::new());
            for _ in 0..if self.pytorch.is_some() { self.rounds } else { 1 } {
                ours.push(self.time(case, device)?);
                theirs.extend(self.pytorch.as_deref().map(|python| self.time_peer(python, &name, device)).transpose()?);
            }
            let mut ratios: Vec<f64> = ours.iter().zip(&theirs).map(|(ours, theirs)| ours / theirs).collect();
            let mut line = format!("{name:<19} {:>8.1}", median(&mut ours));
            figures.insert(name.clone(), json!(median(&mut ours)));
            if !theirs.is_empty() {
                let (theirs, ratio) = (median(&mut theirs), median(&mut ratios));
                line += &format!(" {theirs:>9.1} {ratio:>7.2} ({:.2}, {:.2})", ratios[0], ratios[ratios.len() - 1]);
                figures.insert(format!("{name}_pytorch"), json!(theirs));
                figures.insert(format!("{name}_ratio"), json!(ratio));
            }
            if !self.json {
                println!("{line}");
            }
        }
        if self.json {
            figures.insert("threads".into(), json!(threads));
            figures.insert("device".into(), json!(device.to_string()));
            figures.insert("instructions".into(), json!(instructions));
            println!("{}", Value::Object(figures));
        }
        Ok(())
    }

    fn time(&self, case: Case, device: Device) -> Result<f64> {
        let (recipe, classes, shape) = match case {
            Case::LstmTrain | Case::LstmPredict => ("rc-random", 2, LSTM_SHAPE),
            Case::JointTrain => ("rc-sg", 2, LSTM_SHAPE),
            Case::CnnTrain | Case::CnnPredict => ("labda", 3, CNN_SHAPE),
            Case::Sgemm => return self.rate(|| Ok(Workload::peak(20_000).1 as f64 / 1e9)),
            Case::TransformerTrain => return self.time_encoder(true, device),
            Case::TransformerPredict => return self.time_encoder(false, device),
            Case::Notes => return self.time_notes(device),
        };
        let mut workload = Workload::new(Recipe::load(recipe)?, WORDS, classes, shape, device)?;
        self.rate(|| {
            match case {
                Case::LstmPredict | Case::CnnPredict => drop(std::hint::black_box(workload.predict()?)),
                _ => workload.train()?,
            }
            Ok(shape.0 as f64)
        })
    }

    fn time_encoder(&self, training: bool, device: Device) -> Result<f64> {
        let mut workload = EncoderWorkload::new(BERT_BASE, BERT_SHAPE, self.bfloat16, device)?;
        self.rate(|| Ok(workload.step(training).map(|()| BERT_SHAPE.0 as f64)?))
    }

    fn time_notes(&self, device: Device) -> Result<f64> {
        let model =
            self.model.as_ref().map_or_else(|| tlink::english_model(device), |own| Model::load_on(own, device))?;
        let (notes, extracts, extractor) = (self.notes()?, model.finds_entities(), Extractor::new(Some(model)));
        let words = notes.iter().map(|note| note.text.split_whitespace().count()).sum::<usize>();
        let annotate = |note| if extracts { extractor.extract(note) } else { extractor.predict(note) }.map(drop);
        self.rate(|| Ok(notes.par_iter().cloned().try_for_each(annotate).map(|()| words as f64)?))
    }

    fn notes(&self) -> Result<Vec<Document>> {
        Ok(tlink::read(self.notes.clone().unwrap_or_else(|| crate::root().join("data/sample/test")))?)
    }

    /// The median rate of a step that returns how much it did. The first two steps warm up.
    fn rate(&self, mut step: impl FnMut() -> Result<f64>) -> Result<f64> {
        let (mut rates, deadline) = (Vec::new(), Instant::now() + Duration::from_secs(self.seconds.into()));
        while rates.len() < 7 || Instant::now() < deadline {
            let start = Instant::now();
            rates.push(step()? / start.elapsed().as_secs_f64());
        }
        Ok(median(&mut rates[2..]))
    }

    fn time_peer(&self, python: &Path, case: &str, device: Device) -> Result<f64> {
        let mut command = Command::new(python);
        command.arg(crate::root().join("xtask/peers/pytorch_speed.py")).arg(case).stderr(Stdio::inherit());
        command.args([format!("--threads={}", rayon::current_num_threads()), format!("--device={device}")]);
        command.arg(format!("--seconds={}", self.seconds)).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut peer = command.spawn().with_context(|| format!("cannot run {}", python.display()))?;
        if let Some(mut input) = peer.stdin.take().filter(|_| case == "notes") {
            let texts = Vec::from_iter(self.notes()?.into_iter().map(|note| note.text));
            // If the peer has failed already, its status says more than this error.
            input.write_all(&serde_json::to_vec(&texts)?).ok();
        }
        let output = peer.wait_with_output()?;
        ensure!(
            output.status.success(),
            "the PyTorch peer failed; `{} -m pip install torch 'tokenizers>=1'` installs it",
            python.display()
        );
        String::from_utf8(output.stdout)?.trim().parse().context("the PyTorch peer printed no number")
    }
}

/// Sorts the values too.
fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
