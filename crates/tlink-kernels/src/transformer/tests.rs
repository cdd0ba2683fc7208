use candle_core::{Device, Var};

use super::*;
use crate::testing::{assert_close, assert_finite_differences, noise};

/// Two layers, with dropout at `rate`.
fn stack(width: usize, heads: usize, inner: usize, rate: f32) -> Stack {
    let weight = |shape: (usize, usize), seed| (noise(shape, seed) * (4.0 / (shape.0 as f64).sqrt())).unwrap();
    let sublayer = |seed: u32| {
        let (mixing, inner, mixed) = match seed % 2 {
            1 => (Mixing::Attention { heads, dropout: Dropout::new(rate, 10 + seed) }, 3 * width, width),
            _ => (Mixing::Gelu, inner, inner),
        };
        Sublayer {
            inner: weight((width + 1, inner), 10 + seed),
            mixing,
            outer: weight((mixed + 1, width), 20 + seed),
            dropout: Dropout::new(rate, seed),
            norm: (noise((2, width), 30 + seed) + 0.7).unwrap(),
            rounded: None,
        }
    };
    let (norm, sublayers) = ((noise((2, width), 5) + 0.7).unwrap(), (1..=4).map(sublayer).collect());
    Stack { norm, dropout: Dropout::new(rate, 0), epsilon: 1e-5, bfloat16: false, sublayers }
}

trait Path: Fn(&Tensor, &Stack, &[usize], &[u32]) -> Result<Tensor> {}
impl<F: Fn(&Tensor, &Stack, &[usize], &[u32]) -> Result<Tensor>> Path for F {}

fn padded(input: &Tensor, stack: &Stack, lengths: &[usize], rows: &[u32]) -> Result<Tensor> {
    reference::transformer(input, stack, &Sequences::new(lengths), rows)
}

/// The output when no gradient is wanted, the output when one is, and the gradients of the input and of every weight.
fn run(path: impl Path, device: &Device, stack: &Stack, lengths: &[usize]) -> Vec<Tensor> {
    let (tokens, width) = (lengths.iter().sum(), stack.norm.dims()[1]);
    let rows: Vec<u32> = (0..tokens as u32).rev().step_by(2).chain([0, 0]).collect();
    let input = noise((tokens, 2 * width), 1).to_device(device).unwrap();
    let stack = stack.map(|weight| weight.to_device(device)).unwrap();
    let predicted = path(&input, &stack, lengths, &rows).unwrap();

    let variable = |tensor: &Tensor| Var::from_tensor(tensor).map(Var::into_inner);
    let (input, stack) = (variable(&input).unwrap(), stack.map(variable).unwrap());
    let out = path(&input, &stack, lengths, &rows).unwrap();
    let loss = (&out * noise((rows.len(), width), 2).to_device(device).unwrap()).unwrap().sum_all().unwrap();
    let parts = crate::backward(&loss).unwrap();
    let gradient = |tensor: &Tensor| parts.iter().find(|part| part.0 == tensor.id()).unwrap().1.clone();
    [predicted, out, gradient(&input)].into_iter().chain(stack.weights().into_iter().map(gradient)).collect()
}

fn assert_matches_reference(device: &Device, path: impl Path) {
    let cases: [(&[usize], _); 4] = [
        (&[1], stack(4, 1, 1, 0.0)),
        (&[3, 7, 1, 7], stack(6, 2, 5, 0.25)),
        (&[35, 16], stack(48, 3, 270, 0.1)),
        (&[9, 33, 20], stack(32, 2, 64, 0.0)),
    ];
    for (lengths, stack) in cases {
        let expected = run(padded, &Device::Cpu, &stack, lengths);
        for (found, expected) in run(&path, device, &stack, lengths).iter().zip(&expected) {
            assert_close(found, expected, 5e-5);
        }
    }
}

#[test]
fn every_instruction_set_matches_the_reference() {
    for isa in Isa::available() {
        assert_matches_reference(&Device::Cpu, |input: &Tensor, stack: &Stack, lengths: &[usize], rows: &[u32]| {
            cpu::transformer(isa, input, stack, Sequences::new(lengths), rows)
        });
    }
}

#[test]
fn eight_bits_come_near_in_prediction_and_leave_training_alone() {
    // The feed-forward weights are too large for one block of rows at a time.
    let (exact, lengths) = (stack(64, 2, 4200, 0.0), [70, 13]);
    let mut rounded = exact.clone();
    for own in &mut rounded.sublayers {
        own.rounded = Some(Arc::new([&own.inner, &own.outer].map(|weight| Int8Affine::new(weight).unwrap())));
    }
    let [found, expected] = [&rounded, &exact].map(|stack| run(transformer, &Device::Cpu, stack, &lengths));
    assert_close(&found[0], &expected[0], 0.05);
    assert_ne!(found[0].to_vec2::<f32>().unwrap(), expected[0].to_vec2::<f32>().unwrap());
    found.iter().zip(&expected).skip(1).for_each(|(found, expected)| assert_close(found, expected, 0.0));
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_matches_the_reference() {
    assert_matches_reference(&Device::new_cuda(0).unwrap(), transformer);
}

#[test]
fn gradients_match_finite_differences() {
    let stack = stack(6, 2, 5, 0.1);
    for (index, weight) in stack.weights().into_iter().enumerate() {
        assert_finite_differences(&noise((5, 12), 1), weight, |input, weight| {
            let mut indices = 0..;
            let stack = stack.map(|old| Ok(if indices.next() == Some(index) { weight } else { old }.clone()))?;
            transformer(input, &stack, &[2, 3], &[4, 0, 2, 4])
        });
    }
}

#[test]
fn refuses_shapes_that_do_not_fit() {
    let (input, good) = (noise((4, 12), 1), stack(6, 2, 5, 0.0));
    assert!(transformer(&input, &good, &[4], &[3]).is_ok());
    for (lengths, rows) in [(&[3][..], &[0][..]), (&[4, 0], &[0]), (&[4], &[4]), (&[4], &[])] {
        assert!(transformer(&input, &good, lengths, rows).is_err());
    }
    for bad in [stack(6, 4, 5, 0.0), stack(6, 0, 5, 0.0), stack(4, 2, 5, 0.0)] {
        assert!(transformer(&input, &bad, &[4], &[0]).is_err());
    }
}
