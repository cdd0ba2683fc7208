//! Word vectors as gensim's word2vec makes them by default: a bag of neighbours foretells each word, against a few words
//! drawn at random (Mikolov et al., 2013).

use candle_core::{Tensor, Var};
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use tlink_model::Stream;

use crate::Result;
use crate::skip_gram::{BREAK, Corpus};

const EPOCHS: usize = 5;
const WINDOW: usize = 5;
const NEGATIVES: usize = 5;
const MIN_COUNT: usize = 5;
/// A word with a greater share of the text than this is often skipped.
const SUBSAMPLING: f64 = 1e-3;
/// The first and the last rate.
const RATES: [f32; 2] = [0.025, 0.0001];

/// Trains the word table in place. A word rarer than [`MIN_COUNT`] keeps its row.
pub(crate) fn train(corpus: &Corpus, table: &Var, seed: u64) -> Result<()> {
    let notes = || corpus.words.split(|&word| word == BREAK);
    let mut counts = vec![0; corpus.vocabulary];
    notes().flatten().for_each(|&word| counts[word as usize] += 1);
    counts.iter_mut().filter(|count| **count < MIN_COUNT).for_each(|count| *count = 0);
    let Ok(noise) = WeightedIndex::new(counts.iter().map(|&count| (count as f64).powf(0.75))) else { return Ok(()) };
    let frequent = SUBSAMPLING * counts.iter().sum::<usize>() as f64;
    let kept = |count: f64| if count > 0.0 { ((count / frequent).sqrt() + 1.0) * frequent / count } else { 0.0 };

    let (width, mut inputs) = (table.dim(1)?, table.flatten_all()?.to_vec1::<f32>()?);
    let (mut outputs, mut mean, mut slope) = (vec![0.0; counts.len() * width], vec![0.0; width], vec![0.0; width]);
    let (mut generator, mut read) = (Stream::new(seed).named("word2vec").generator(), 0);
    for note in (0..EPOCHS).flat_map(|_| notes()) {
        let rate = RATES[0] + (RATES[1] - RATES[0]) * read as f32 / (EPOCHS * corpus.words.len()) as f32;
        read += note.len();
        let words = note.iter().map(|&word| word as usize);
        let words = Vec::from_iter(words.filter(|&word| generator.random::<f64>() < kept(counts[word] as f64)));
        for (at, &word) in words.iter().enumerate().filter(|_| words.len() > 1) {
            let reach = generator.random_range(1..=WINDOW as u32) as usize;
            let sides = [&words[at.saturating_sub(reach)..at], &words[at + 1..words.len().min(at + 1 + reach)]];
            let (neighbours, count) = (sides.into_iter().flatten(), sides[0].len() + sides[1].len());
            mean.fill(0.0);
            slope.fill(0.0);
            neighbours.clone().for_each(|own| add(&mut mean, (count as f32).recip(), &inputs[own * width..]));
            let others = (0..NEGATIVES).map(|_| noise.sample(&mut generator)).filter(|&other| other != word);
            for class in [word].into_iter().chain(others) {
                let output = &mut outputs[class * width..][..width];
                let logit: f32 = mean.iter().zip(&*output).map(|(mean, output)| mean * output).sum();
                let step = rate * (f32::from(class == word) - (1.0 + (-logit).exp()).recip());
                add(&mut slope, step, output);
                add(output, step, &mean);
            }
            neighbours.for_each(|own| add(&mut inputs[own * width..], 1.0, &slope));
        }
    }
    Ok(table.set(&Tensor::from_vec(inputs, table.shape(), table.device())?)?)
}

fn add(sum: &mut [f32], scale: f32, terms: &[f32]) {
    sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}

#[cfg(test)]
mod tests {
    use tlink_model::Parameters;

    use super::*;

    #[test]
    fn words_that_keep_the_same_company_come_together_and_a_rare_one_stays() {
        // Two topics of 20 words each, and one word that occurs once.
        let mut generator = Stream::new(1).generator();
        let note = |topic: u32| Vec::from_iter((0..50).map(|_| topic % 2 * 20 + generator.random_range(0..20)));
        let corpus = Corpus::new((0..400).map(note).chain([vec![40]]).collect(), 41, &Default::default());
        let mut parameters = Parameters::default();
        parameters.insert_random("words", (41, 8), 0.05, 1, &candle_core::Device::Cpu).unwrap();
        let table = parameters.get("words").unwrap();
        let before = table.to_vec2::<f32>().unwrap();
        train(&corpus, table, 1).unwrap();

        let rows = table.to_vec2::<f32>().unwrap();
        let gap = |a: usize, b: usize| rows[a].iter().zip(&rows[b]).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
        assert!((1..20).all(|word| 4.0 * gap(0, word) < gap(0, 20 + word)));
        assert_eq!(rows[40], before[40]);
    }
}
