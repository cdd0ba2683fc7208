//! Fits the schedule to the corpus.

use tlink_pipeline::Recipe;
use tlink_pipeline::recipe::Schedule;

/// From this many candidates a corpus takes the recipe's `large_corpus` values. THYME has 400,000 and E3C 20,000.
const LARGE: usize = 100_000;

/// A schedule with every value known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub batch: usize,
    pub rate: f64,
    pub negatives: usize,
    pub averaging: f64,
    pub min_epochs: usize,
    pub max_epochs: usize,
    pub patience: usize,
    pub held_out: usize,
}

impl Plan {
    /// Chooses the schedule's `"auto"` values, all but the threshold, and writes them into the recipe.
    pub fn choose(recipe: &mut Recipe, documents: usize, candidates: usize) -> Self {
        let large = candidates >= LARGE;
        if large {
            recipe.schedule = recipe.schedule.or(&recipe.large_corpus);
        }
        let Schedule { batch, rate, negatives, averaging, min_epochs, max_epochs, patience, held_out, .. } =
            &mut recipe.schedule;
        Self {
            // A small corpus needs small batches to make enough steps in an epoch.
            batch: *batch.get_or_insert(if large { 256 } else { (candidates / 64).next_power_of_two().clamp(16, 128) }),
            rate: *rate.get_or_insert(0.003),
            negatives: *negatives.get_or_insert(8),
            averaging: *averaging.get_or_insert(if large { 2.0 } else { 4.0 }),
            // A few validation documents are noisy, and at first they all score zero.
            min_epochs: *min_epochs.get_or_insert(if large { 5 } else { 15 }),
            max_epochs: *max_epochs.get_or_insert(40),
            patience: *patience.get_or_insert(if large { 3 } else { 8 }),
            held_out: *held_out.get_or_insert(documents.div_ceil(6).min(200)),
        }
    }

    /// The epoch at which training ends if none beats `best`.
    pub fn last_epoch(&self, best: usize) -> usize {
        (best + self.patience).max(self.min_epochs).min(self.max_epochs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_corpus_of_thymes_size_gets_the_papers_values_unless_the_user_sets_others() {
        let mut recipe = Recipe::load("rc-sg").unwrap();
        recipe.set("schedule.max_epochs=50").unwrap();
        let small = Plan::choose(&mut recipe.clone(), 36, 20_000);
        assert_eq!((small.batch, small.rate, small.max_epochs), (128, 0.003, 50));
        let large = Plan::choose(&mut recipe, 195, 400_000);
        assert_eq!((large.batch, large.rate, large.negatives, large.averaging), (1024, 0.001, 0, 0.0));
        assert_eq!((large.min_epochs, large.max_epochs, large.patience, large.held_out), (10, 50, 20, 3));
        assert_eq!(recipe.schedule.threshold, Some(0.5));
    }
}
