//! Training's progress on a terminal.

use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressStyle};
use tlink_train::{Epoch, Progress, StageName};

/// Shows a [`Training`](crate::Training)'s progress: a bar with the time left, if standard error is a terminal, and
/// the plan and each epoch as `tracing` events. Both stop if `tracing` takes no events at the level INFO.
#[derive(Debug, Default)]
pub struct Reporter {
    bar: Option<(StageName, ProgressBar)>,
}

impl Reporter {
    /// For [`Training::run_with`](crate::Training::run_with). It never asks to stop.
    pub fn observe(&mut self, progress: Progress) -> ControlFlow<()> {
        match progress {
            Progress::Step { stage, done, expected, .. } if tracing::enabled!(tracing::Level::INFO) => {
                let bar = self.bar(stage, done);
                bar.set_length(expected as u64);
                bar.set_position(done as u64);
            }
            Progress::Planned { recipe, schema, reach, .. } => {
                tracing::info!("recipe {}, seed {}", recipe.name, recipe.seed);
                schema.labels.iter().for_each(|label| tracing::info!("learning {label}"));
                if let (Some(tokens), Some(boundaries)) =
                    (recipe.candidates.max_tokens, recipe.candidates.max_sentences)
                {
                    let sentences = match boundaries {
                        0 => " in one sentence".into(),
                        _ if boundaries >= tokens => String::new(),
                        _ => format!(" and {} sentences", boundaries + 1),
                    };
                    tracing::info!("pairs within {tokens} tokens{sentences}: {reach}");
                }
            }
            Progress::Resumed { stage, epochs, .. } => {
                self.say(&format!("{stage}: going on from the saved epoch {epochs}"))
            }
            Progress::Epoch(stage, epoch) => self.say(&describe(stage, epoch)),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn bar(&mut self, stage: StageName, done: usize) -> &ProgressBar {
        self.bar.take_if(|(shown, _)| *shown != stage);
        let new = || {
            let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}%, about {eta} left");
            let bar =
                ProgressBar::new(0).with_style(style.expect("the template is valid")).with_prefix(stage.to_string());
            // Steps that a checkpoint held took no time in this run.
            let bar = bar.with_position(done as u64);
            bar.reset_eta();
            (stage, bar)
        };
        &self.bar.get_or_insert_with(new).1
    }

    fn say(&self, line: &str) {
        match &self.bar {
            Some((_, bar)) => bar.suspend(|| tracing::info!("{line}")),
            None => tracing::info!("{line}"),
        }
    }
}

fn describe(stage: StageName, epoch: &Epoch) -> String {
    let losses =
        [("loss", epoch.loss), ("skip-gram loss", epoch.skip_gram_loss)].into_iter().filter(|loss| loss.1 > 0.0);
    let validation = epoch
        .validation
        .map(|scores| format!("validation F1 {:.1} at {}", 100.0 * scores.counts.f1(), scores.threshold));
    let parts: Vec<_> = losses.map(|(name, loss)| format!("{name} {loss:.4}")).chain(validation).collect();
    format!("{stage}, epoch {}: {}", epoch.number, parts.join(", "))
}
