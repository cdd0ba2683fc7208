//! Fits the schedule to the corpus.

use tlink_model::Transformer;
use tlink_pipeline::{AFFIXES, Recipe, WORDS};

use crate::Reach;

/// From this many candidates a corpus takes the recipe's `large_corpus` values. THYME has 400,000 and E3C 20,000.
const LARGE: usize = 100_000;

/// The same in passages of 100 tokens. THYME has 3,000 and E3C 200.
const MANY_PASSAGES: usize = 2000;

/// From this many tokens of text, pre-training gives word vectors that are worth keeping.
const MUCH_TEXT: usize = 200_000;

/// A network learns little in its first thousand steps, and a few validation documents are too noisy to show it
/// starting to. No epoch is kept before about this many.
const STEPS: usize = 1700;

/// A schedule with every value known.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plan {
    pub batch: usize,
    pub rate: f64,
    /// Whether the rate falls in a straight line, to zero after `max_epochs`.
    pub decay: bool,
    /// The share of the steps over which a rate that will fall first rises from zero.
    pub warm_up: f64,
    /// For a pretrained encoder or word table, if it has a rate of its own.
    pub pretrained_rate: Option<f64>,
    /// Whether the tables of prefixes and suffixes are pretrained too.
    pub slow_affixes: bool,
    pub folds: usize,
    pub negatives: usize,
    pub averaging: f64,
    pub min_epochs: usize,
    pub max_epochs: usize,
    pub patience: usize,
    pub held_out: usize,
    pub refit: f64,
}

impl Plan {
    /// Chooses the schedule's `"auto"` values, all but the threshold, and writes them into the recipe.
    pub fn choose(recipe: &mut Recipe, documents: usize, reach: &Reach) -> Self {
        if reach.candidates >= LARGE {
            recipe.schedule = recipe.schedule.or(&recipe.large_corpus);
        }
        let schedule = &mut recipe.schedule;
        let negatives = *schedule.negatives.get_or_insert(3);
        let examples =
            if negatives == 0 { reach.candidates } else { reach.candidates.min(reach.positives * (negatives + 1)) };
        let batch = *schedule.batch.get_or_insert(match examples {
            ..400 => 16,
            400..1200 => 32,
            1200..16_000 => 64,
            16_000..64_000 => 128,
            _ => 256,
        });
        let min_epochs = *schedule.min_epochs.get_or_insert((STEPS / examples.div_ceil(batch).max(1)).clamp(3, 40));
        Self {
            batch,
            negatives,
            min_epochs,
            rate: *schedule.rate.get_or_insert(0.003),
            averaging: *schedule.averaging.get_or_insert((min_epochs / 4).clamp(2, 8) as f64),
            max_epochs: *schedule.max_epochs.get_or_insert(min_epochs + 25),
            patience: *schedule.patience.get_or_insert(4),
            refit: *schedule.refit.get_or_insert(0.3),
            held_out: *schedule.held_out.get_or_insert(documents.div_ceil(6).min(200)),
            ..Self::default()
        }
    }

    /// The same for a recipe that reads this many passages in an epoch. Its rates fall to zero, so it keeps the last.
    pub fn for_passages(recipe: &mut Recipe, documents: usize, passages: usize, tokens: usize) -> Self {
        let (pretrained, large) = (!recipe.encoder.model.is_empty(), passages >= MANY_PASSAGES);
        if large {
            recipe.schedule = recipe.schedule.or(&recipe.large_corpus);
        }
        let schedule = &mut recipe.schedule;
        let batch = *schedule.batch.get_or_insert(if pretrained {
            (passages / 128).clamp(2, 8)
        } else {
            (passages / 128).clamp(4, 16)
        });
        let (steps, fewest, most) = if pretrained { (350, 3, 15) } else { (1100, 8, 40) };
        let epochs = (steps / passages.div_ceil(batch).max(1)).clamp(fewest, most);
        let max_epochs = *schedule.max_epochs.get_or_insert(epochs);
        let rate = *schedule.rate.get_or_insert(if pretrained { 0.002 } else { 0.003 });
        // At the full rate, a small corpus writes its links into the vectors of its rare words.
        let well_read = recipe.skip_gram.pretrain_epochs > 0 && tokens >= MUCH_TEXT;
        let slow_words = !large && (well_read || !recipe.input.vectors.as_os_str().is_empty());
        let pretrained_rate = if pretrained {
            5e-5
        } else if slow_words {
            rate / 10.0
        } else {
            rate
        };
        Self {
            batch,
            rate,
            max_epochs,
            decay: true,
            warm_up: if pretrained { 0.1 } else { 0.02 },
            negatives: 0,
            slow_affixes: well_read && recipe.encoder.pretrain_epochs > 0,
            pretrained_rate: Some(*schedule.pretrained_rate.get_or_insert(pretrained_rate)),
            averaging: *schedule.averaging.get_or_insert(if pretrained { (max_epochs / 4) as f64 } else { 0.0 }),
            min_epochs: *schedule.min_epochs.get_or_insert(max_epochs),
            patience: *schedule.patience.get_or_insert(4),
            refit: *schedule.refit.get_or_insert(0.25),
            folds: *schedule.folds.get_or_insert(if pretrained || large { 0 } else { 3 }),
            held_out: *schedule.held_out.get_or_insert(documents.div_ceil(6).min(200)),
        }
    }

    /// A parameter's rate at a step, counted from 0, when an epoch has `steps`.
    pub fn rate_of(&self, name: &str, step: u64, steps: usize) -> f64 {
        let pretrained =
            name == WORDS || name.starts_with(Transformer::PREFIX) || self.slow_affixes && name.starts_with(AFFIXES);
        let rate = self.pretrained_rate.filter(|_| pretrained).unwrap_or(self.rate);
        let all = (steps * self.max_epochs) as f64;
        let share = (1.0 - step as f64 / all).min((step + 1) as f64 / (self.warm_up * all));
        if self.decay { rate * share } else { rate }
    }

    /// The plan that follows this one for some epochs. A rate that has fallen starts again from part of the way down.
    pub fn refitting(self, epochs: usize) -> Self {
        let share = if self.decay { (2.0 * self.refit).min(1.0) } else { 1.0 };
        Self {
            rate: self.rate * share,
            pretrained_rate: self.pretrained_rate.map(|rate| rate * share),
            ..self.lasting(epochs)
        }
    }

    /// A fixed number of epochs, with nothing else changed.
    pub fn lasting(self, epochs: usize) -> Self {
        Self { min_epochs: epochs, max_epochs: epochs, ..self }
    }

    /// The epoch at which training ends if none beats `best`.
    pub fn last_epoch(&self, best: usize) -> usize {
        (best.max(self.min_epochs) + self.patience).min(self.max_epochs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_move_slowly_only_when_much_text_has_trained_them_and_few_notes_could_spoil_them() {
        let slow = |passages, tokens| {
            let plan = Plan::for_passages(&mut Recipe::load("one-pass").unwrap(), 36, passages, tokens);
            [WORDS, "affixes.0"].map(|name| plan.rate_of(name, 10, 50) < plan.rate_of("shapes", 10, 50))
        };
        assert_eq!(
            [slow(200, 1_000_000), slow(200, 20_000), slow(3000, 1_000_000)],
            [[true; 2], [false; 2], [false; 2]]
        );
    }

    #[test]
    fn a_corpus_of_thymes_size_gets_the_papers_values_unless_the_user_sets_others() {
        let mut recipe = Recipe::load("rc-sg").unwrap();
        recipe.set("schedule.max_epochs=50").unwrap();
        let small = Plan::choose(&mut recipe.clone(), 36, &Reach { candidates: 20_000, positives: 750, recall: 1.0 });
        assert_eq!((small.batch, small.rate, small.max_epochs), (64, 0.003, 50));
        let large = Plan::choose(&mut recipe, 195, &Reach { candidates: 400_000, positives: 11_000, recall: 1.0 });
        assert_eq!((large.batch, large.rate, large.negatives, large.averaging), (1024, 0.001, 0, 0.0));
        assert_eq!((large.min_epochs, large.max_epochs, large.patience, large.held_out), (10, 50, 20, 3));
        assert_eq!(recipe.schedule.threshold, Some(0.5));
    }
}
