//! `cargo xtask bench`: the networks at their published sizes and whole notes, alone or in turn with a rival.

mod archive;
mod peer;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use tlink::train::{EncoderWorkload, Workload};
use tlink::{Device, Document, Extractor, Model, Recipe};

use self::archive::Archive;
use self::peer::{Turns, median};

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
    /// The Python that has medspaCy, for the case `notes`
    #[arg(long, value_name = "PYTHON", default_value = "python3")]
    medspacy: PathBuf,
    /// How many turns each side takes against a rival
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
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
    /// Words a second of `extract`, or of `predict` if the model only links. PyTorch runs bert-base on the same text.
    /// Then the whole command on one core, beside medspaCy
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
            let mut turns = Turns::default();
            for _ in 0..if self.pytorch.is_some() { self.rounds } else { 1 } {
                turns.ours.push(self.time(case, device)?);
                let theirs = self.pytorch.as_deref().map(|python| self.time_pytorch(python, &name, device));
                turns.theirs.extend(theirs.transpose()?);
            }
            let mut line = format!("{name:<19} {:>8.1}", turns.our_rate());
            figures.insert(name.clone(), json!(turns.our_rate()));
            if let Some((theirs, ratio, columns)) = turns.comparison() {
                line += &columns;
                figures.insert(format!("{name}_pytorch"), json!(theirs));
                figures.insert(format!("{name}_ratio"), json!(ratio));
            }
            if !self.json {
                println!("{line}");
            }
        }
        if cases.contains(&Case::Notes) && device == Device::Cpu {
            let (model, notes, folder) = (&self.model(device)?, &self.notes()?, self.model.clone());
            if model.finds_entities() {
                let archive = Archive { notes, model, folder, python: &self.medspacy, rounds: self.rounds };
                let say: fn(String) = if self.json { drop } else { |line| println!("{line}") };
                archive.run(&mut figures, say)?;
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
        let model = self.model(device)?;
        let (notes, extracts, extractor) = (self.notes()?, model.finds_entities(), Extractor::new(Some(model)));
        let words = notes.iter().map(|note| note.text.split_whitespace().count()).sum::<usize>();
        let annotate = |note| if extracts { extractor.extract(note) } else { extractor.predict(note) }.map(drop);
        self.rate(|| Ok(notes.par_iter().cloned().try_for_each(annotate).map(|()| words as f64)?))
    }

    fn model(&self, device: Device) -> Result<Model> {
        Ok(self.model.as_ref().map_or_else(|| tlink::english_model(device), |own| Model::load_on(own, device))?)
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

    fn time_pytorch(&self, python: &Path, case: &str, device: Device) -> Result<f64> {
        let (threads, seconds) = (rayon::current_num_threads(), self.seconds);
        let arguments =
            [case.into(), format!("--threads={threads}"), format!("--device={device}"), format!("--seconds={seconds}")];
        let notes = if case == "notes" { self.notes()? } else { Vec::new() };
        let texts = Vec::from_iter(notes.iter().map(|note| note.text.as_str()));
        peer::rate(python, "pytorch_speed.py", &arguments, &texts, "torch 'tokenizers>=1'")
    }
}
