//! `cargo xtask model`: rebuilds and scores the ready-made English model.

mod card;
mod marks;
mod material;
mod names;
mod publishers;
mod scores;
mod vaers;
mod workshop;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use tlink::{Device, Model, Recipe};

use self::material::Material;
use self::scores::Scores;
use self::workshop::Workshop;

const TEACHER: &str = "xtask/teacher.toml";
const STUDENT: &str = "xtask/english.toml";
const INSTALLED: &str = "crates/tlink-english/model";
const MAX_BYTES: u64 = 8_000_000;

/// Rebuilds the ready-made English model: teachers, their lessons, and a small student. The same command resumes.
#[derive(Args)]
pub struct Rebuild {
    /// The folder with maccrobat, vaers and notes, and for scores alone e3c [default: fetch those three into OUT/download]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where the teachers, the lessons, the student and their scores go [default: runs/model]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The number of teachers, whose seeds are 1 to N. With 0 the student learns alone
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..=100))]
    teachers: u64,
    /// How many words of unlabelled VAERS narratives they label, beside the notes. A fetch brings about 500,000
    #[arg(long, value_name = "N", default_value_t = 150_000)]
    words: usize,
    /// Change a value in the student's recipe, xtask/english.toml. Repeat it for several
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Change a value in the teachers' recipe, xtask/teacher.toml. Repeat it for several
    #[arg(long, value_name = "KEY=VALUE")]
    teacher_set: Vec<String>,
    /// Stop after this stage
    #[arg(long, value_enum, value_name = "STAGE", conflicts_with = "install")]
    until: Option<Stage>,
    /// Score only on the development sets, to choose settings
    #[arg(long, conflicts_with = "install")]
    dev: bool,
    /// Copy the student, with its card, into crates/tlink-english/model
    #[arg(long)]
    install: bool,
    /// Train nothing, and score the built-in model
    #[arg(long, conflicts_with_all = ["install", "until", "set", "teacher_set"])]
    score_only: bool,
    /// With --score-only: score this model instead
    #[arg(long, value_name = "DIR", requires = "score_only")]
    model: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    Teachers,
    Lessons,
}

impl Rebuild {
    pub fn run(self, device: Device) -> Result<()> {
        let (mut teacher, mut student) =
            (Recipe::load(crate::root().join(TEACHER))?, Recipe::load(crate::root().join(STUDENT))?);
        teacher.set_all(&self.teacher_set)?;
        student.set_all(&self.set)?;

        let out = self.out.clone().unwrap_or_else(|| crate::root().join("runs/model"));
        fs::create_dir_all(&out).with_context(|| out.display().to_string())?;
        let data = self.data.map_or_else(|| publishers::obtain(&out.join("download")), Ok)?;
        if self.score_only {
            let model = self.model.map_or_else(|| tlink::english_model(device), |own| Model::load_on(own, device))?;
            return Scores::of(&model, &data, self.dev)?.publish(&out.join("scores.json"));
        }

        let material = Material::read(&data, self.words)?;
        let workshop = Workshop { out: &out, material: &material, teacher, device };
        if self.until == Some(Stage::Teachers) {
            return (1..=self.teachers).try_for_each(|seed| workshop.teacher(seed).map(drop));
        }
        let lessons = (self.teachers > 0).then(|| workshop.lessons(self.teachers)).transpose()?;
        if self.until == Some(Stage::Lessons) {
            return Ok(());
        }
        let (model, folder) = workshop.student(student, lessons.as_deref())?;
        let scores = Scores::of(&model, &data, self.dev)?;
        scores.publish(&folder.with_extension("json"))?;
        tracing::info!("the student is {}, of {:.2} MB", folder.display(), crate::saved::size(&folder)? as f64 / 1e6);
        if self.install {
            let card = card::write(&model, &material, &workshop.teacher, self.teachers, &scores);
            install(&model.with_card(card), &folder, &crate::root().join(INSTALLED))?;
        }
        Ok(())
    }
}

/// Saves the model in `trial`, to learn its size, and then in `home`.
fn install(model: &Model, trial: &Path, home: &Path) -> Result<()> {
    model.save(trial)?;
    let bytes = crate::saved::size(trial)?;
    ensure!(bytes <= MAX_BYTES, "the model has {bytes} bytes, and may have {MAX_BYTES}: it was not installed");
    model.save(home)?;
    tracing::info!("installed in {}", home.display());
    Ok(())
}
