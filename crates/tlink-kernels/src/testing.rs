//! What the kernels' tests share.

use candle_core::{DType, Device, Result, Tensor, Var};

/// Seeded values from -0.5 to 0.5.
pub fn noise(shape: (usize, usize), seed: u32) -> Tensor {
    crate::dropout::noise(shape, seed, &Device::Cpu).unwrap()
}

pub fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

/// Allows a difference of `tolerance` times the largest expected value.
#[track_caller]
pub fn assert_close(found: &Tensor, expected: &Tensor, tolerance: f32) {
    assert_eq!(found.dims(), expected.dims());
    let scale = values(expected).iter().fold(0.1f32, |most, value| most.max(value.abs()));
    for (i, (found, expected)) in values(found).into_iter().zip(values(expected)).enumerate() {
        assert!((found - expected).abs() <= tolerance * scale, "element {i}: found {found}, expected {expected}");
    }
}

pub trait Op: Fn(&Tensor, &Tensor) -> Result<Tensor> {}
impl<F: Fn(&Tensor, &Tensor) -> Result<Tensor>> Op for F {}

fn weighted(output: &Tensor) -> Tensor {
    (output * noise(output.dims2().unwrap(), 99).to_device(output.device()).unwrap()).unwrap()
}

/// The output, and the gradients of a weighted sum of it.
fn run(x: &Tensor, w: &Tensor, op: impl Op) -> [Tensor; 3] {
    let (x, w) = (Var::from_tensor(x).unwrap(), Var::from_tensor(w).unwrap());
    let output = op(&x, &w).unwrap();
    let gradients = weighted(&output).sum_all().unwrap().backward().unwrap();
    [output, gradients.get(&x).unwrap().clone(), gradients.get(&w).unwrap().clone()]
}

/// Compares outputs and gradients, and the output when no gradient is wanted, which takes another path.
#[track_caller]
pub fn assert_same_op(x: &Tensor, w: &Tensor, op: impl Op, reference: impl Op, tolerance: f32) {
    let expected = run(x, w, reference);
    assert_close(&op(x, w).unwrap(), &expected[0], tolerance);
    for (found, expected) in run(x, w, op).iter().zip(&expected) {
        assert_close(found, expected, tolerance);
    }
}

#[track_caller]
pub fn assert_finite_differences(x: &Tensor, w: &Tensor, op: impl Op) {
    const STEP: f32 = 2e-3;
    let [_, dx, dw] = run(x, w, &op);
    for (which, gradient) in [dx, dw].iter().enumerate() {
        let loss = |element: usize, step: f32| {
            let mut arguments = [x.clone(), w.clone()];
            let mut moved = values(&arguments[which]);
            moved[element] += step;
            arguments[which] = Tensor::from_vec(moved, gradient.shape(), &Device::Cpu).unwrap();
            let terms = weighted(&op(&arguments[0], &arguments[1]).unwrap()).to_dtype(DType::F64).unwrap();
            terms.sum_all().unwrap().to_scalar::<f64>().unwrap() as f32
        };
        let slopes: Vec<f32> =
            (0..gradient.elem_count()).map(|i| (loss(i, STEP) - loss(i, -STEP)) / (2.0 * STEP)).collect();
        assert_close(gradient, &Tensor::from_vec(slopes, gradient.shape(), &Device::Cpu).unwrap(), 2e-3);
    }
}
