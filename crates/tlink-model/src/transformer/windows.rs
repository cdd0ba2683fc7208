//! Sequences as the encoder reads them: between their two special pieces, and in overlapping windows if they are long.

use candle_core::{Result, bail};

use super::PieceBatch;

#[derive(Debug, Default)]
pub(super) struct Windows {
    pub ids: Vec<u32>,
    pub positions: Vec<u32>,
    pub lengths: Vec<usize>,
    /// For each row of the batch, its index in the window where it is furthest from a cut.
    pub rows: Vec<u32>,
}

impl Windows {
    /// Windows of at most `positions` pieces, the special ones included, that overlap by at least a quarter.
    pub fn new(batch: &PieceBatch, positions: usize) -> Result<Self> {
        if batch.lengths.iter().sum::<usize>() != batch.ids.len() {
            bail!("the lengths do not add up to the {} pieces", batch.ids.len());
        }
        if batch.rows.is_empty() || batch.rows.iter().any(|&row| row as usize >= batch.ids.len()) {
            bail!("expected some rows, all below {}", batch.ids.len());
        }
        let (mut windows, mut homes, mut rest) = (Self::default(), Vec::new(), &batch.ids[..]);
        for &length in batch.lengths.iter().filter(|&&length| length > 0) {
            let sequence;
            (sequence, rest) = rest.split_at(length);
            let size = length.min(positions - 2);
            let steps = (length - size).div_ceil(size - size / 4);
            let start_of = |window: usize| window * (length - size) / steps.max(1);
            let mut housed = 0;
            for window in 0..=steps {
                let (start, first) = (start_of(window), windows.ids.len() + 1);
                // The next window takes over in the middle of the overlap.
                let end = if window < steps { (start_of(window + 1) + start + size) / 2 } else { length };
                homes.extend((housed..end).map(|piece| (first + piece - start) as u32));
                housed = end;
                windows.ids.extend([&batch.ends[..1], &sequence[start..start + size], &batch.ends[1..]].concat());
                windows.positions.extend(0..size as u32 + 2);
                windows.lengths.push(size + 2);
            }
        }
        windows.rows = batch.rows.iter().map(|&row| homes[row as usize]).collect();
        Ok(windows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_comes_from_the_window_where_it_has_most_context() {
        for (positions, length) in (3..15).flat_map(|positions| (1..40).map(move |length| (positions, length))) {
            let ids: Vec<u32> = (0..length).collect();
            let batch = PieceBatch { rows: ids.clone(), lengths: vec![0, ids.len()], ids, ends: [100, 101] };
            let windows = Windows::new(&batch, positions).unwrap();
            let size = positions.min(length as usize + 2);
            assert!(windows.lengths.iter().all(|&length| length == size));
            assert!(windows.ids.chunks(size).all(|window| [window[0], window[size - 1]] == batch.ends));
            let context = |index: usize| (index % size).min(size - 1 - index % size);
            for (piece, &row) in (0..).zip(&windows.rows) {
                let most = (0..windows.ids.len()).filter(|&index| windows.ids[index] == piece).map(context).max();
                assert_eq!((windows.ids[row as usize], Some(context(row as usize))), (piece, most));
            }
        }
    }
}
