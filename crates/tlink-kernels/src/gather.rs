//! Look-ups in several tables at once.

use candle_core::{Device, Result, Tensor, bail};

use crate::host::Floats;

/// A row for each token: its row from each table, side by side, then its share of `features`.
///
/// The result is outside the graph, since candle's gradient of a look-up is as large as the table. Make it a variable,
/// and give its gradient to [`Adam`](crate::Adam) as [`Gradient::Rows`](crate::Gradient::Rows).
pub fn gather(lookups: &[(&Tensor, &[u32])], features: &[f32]) -> Result<Tensor> {
    let (tokens, _) = shape(lookups, features)?;
    if lookups[0].0.device().is_cpu() { fused(lookups, features, tokens) } else { reference(lookups, features, tokens) }
}

/// The tokens and the width of the result, if the look-ups fit their tables and each other.
pub(crate) fn shape(lookups: &[(&Tensor, &[u32])], features: &[f32]) -> Result<(usize, usize)> {
    let Some((_, ids)) = lookups.first() else { bail!("gather: no table") };
    let tokens = ids.len();
    if tokens == 0 || !features.len().is_multiple_of(tokens) {
        bail!("gather: {} features for {tokens} tokens", features.len());
    }
    for (table, ids) in lookups {
        let rows = table.dims2()?.0;
        if ids.len() != tokens || ids.iter().any(|&id| id as usize >= rows) {
            bail!("gather: expected {tokens} ids below {rows}");
        }
    }
    Ok((tokens, lookups.iter().map(|(table, _)| table.dims()[1]).sum::<usize>() + features.len() / tokens))
}

fn reference(lookups: &[(&Tensor, &[u32])], features: &[f32], tokens: usize) -> Result<Tensor> {
    let device = lookups[0].0.device();
    let rows = lookups.iter().map(|(table, ids)| table.detach().index_select(&Tensor::new(*ids, device)?, 0));
    let mut parts = rows.collect::<Result<Vec<_>>>()?;
    if !features.is_empty() {
        parts.push(Tensor::from_slice(features, (tokens, features.len() / tokens), device)?);
    }
    Tensor::cat(&parts, 1)
}

fn fused(lookups: &[(&Tensor, &[u32])], features: &[f32], tokens: usize) -> Result<Tensor> {
    let tables = lookups.iter().map(|(table, _)| Floats::of(table)).collect::<Result<Vec<_>>>()?;
    let parts: Vec<(&[f32], usize, &[u32])> =
        tables.iter().zip(lookups).map(|(values, (table, ids))| (&**values, table.dims()[1], *ids)).collect();
    let extra = features.len() / tokens;
    let width = parts.iter().map(|part| part.1).sum::<usize>() + extra;
    let mut out = Vec::with_capacity(tokens * width);
    for token in 0..tokens {
        for &(table, width, ids) in &parts {
            out.extend_from_slice(&table[ids[token] as usize * width..][..width]);
        }
        out.extend_from_slice(&features[token * extra..][..extra]);
    }
    Tensor::from_vec(out, (tokens, width), &Device::Cpu)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn matches_the_reference_and_refuses_ids_past_a_table() {
        let (words, tags) = (noise((9, 5), 1), noise((3, 2), 2));
        let lookups: [(&Tensor, &[u32]); 2] = [(&words, &[8, 0, 8]), (&tags, &[1, 2, 0])];
        for features in [&[][..], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]] {
            assert_close(&gather(&lookups, features).unwrap(), &reference(&lookups, features, 3).unwrap(), 0.0);
        }
        assert!(gather(&[(&tags, &[3])], &[]).is_err());
    }
}
