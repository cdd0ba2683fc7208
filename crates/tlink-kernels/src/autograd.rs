//! Joins a kernel's own backward pass to candle's graph.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError};

use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, CudaStorage, CustomOp2, Layout, Result, Shape, Storage, Tensor, TensorId, bail};

thread_local! {
    /// The gradients of variables, while [`backward`] is running on this thread.
    static DIVERTED: RefCell<Option<Vec<(TensorId, Tensor)>>> = const { RefCell::new(None) };
}

/// The gradient of each variable that `loss` depends on, in parts that are still to be added up.
///
/// candle's own `backward` works too, but it adds each part to a new tensor of zeros. For a large one it wakes a second
/// pool of threads to do so, whose spinning takes a tenth of the time of a step.
pub fn backward(loss: &Tensor) -> Result<Vec<(TensorId, Tensor)>> {
    DIVERTED.set(Some(Vec::new()));
    let store = loss.backward();
    let (mut parts, store) = (DIVERTED.take().unwrap_or_default(), store?);
    parts.extend(store.get_ids().filter_map(|&id| Some((id, store.get_id(id)?.detach()))));
    Ok(parts)
}

/// Keeps a variable's gradient for [`backward`], or gives it back for candle.
fn divert(argument: &Tensor, gradient: Tensor) -> Option<Tensor> {
    DIVERTED.with_borrow_mut(|diverted| match diverted {
        Some(parts) if argument.is_variable() => {
            parts.push((argument.id(), gradient));
            None
        }
        _ => Some(gradient),
    })
}

/// Makes `output` one node of the graph, computed from `input` and `weight`.
///
/// `backward` takes the gradient of the output, the input and the weight, all contiguous and outside the graph, and
/// returns the gradients of the last two. candle's custom ops cannot save activations, so the closure owns them.
pub(crate) fn with_backward<F>(output: Tensor, input: &Tensor, weight: &Tensor, backward: F) -> Result<Tensor>
where
    F: Fn(&Tensor, &Tensor, &Tensor) -> Result<(Tensor, Tensor)> + Send + Sync + 'static,
{
    if !needs_gradient(input, weight) {
        return Ok(output);
    }
    input.apply_op2(weight, Computed { output, backward })
}

/// As [`with_backward`], for any number of weights. `backward` takes the gradient of the output, and returns those of the
/// input and of each weight.
///
/// A node has at most three arguments, so the weights hang on a chain of nodes of one float each. The output's node
/// finds all the gradients, and each link of the chain then hands on one.
pub(crate) fn with_backward_of_many<F>(
    output: Tensor,
    input: &Tensor,
    weights: &[&Tensor],
    backward: F,
) -> Result<Tensor>
where
    F: Fn(&Tensor) -> Result<(Tensor, Vec<Tensor>)> + Send + Sync + 'static,
{
    let (found, link) = (Arc::new(Mutex::new(Vec::<Tensor>::new())), Tensor::new(0f32, input.device())?);
    let mut chain = link.clone();
    for (index, weight) in weights.iter().enumerate() {
        let found = Arc::clone(&found);
        chain = with_backward(link.clone(), &chain, weight, move |gradient, _, _| {
            Ok((gradient.clone(), found.lock().unwrap_or_else(PoisonError::into_inner)[index].clone()))
        })?;
    }
    with_backward(output, input, &chain, move |gradient, _, _| {
        let (for_input, for_weights) = backward(gradient)?;
        *found.lock().unwrap_or_else(PoisonError::into_inner) = for_weights;
        Ok((for_input, link.clone()))
    })
}

/// Whether a backward pass can follow, so that activations are worth keeping.
pub(crate) fn needs_gradient(input: &Tensor, weight: &Tensor) -> bool {
    input.track_op() || weight.track_op()
}

/// The values of a tensor, contiguous and outside the graph.
pub(crate) fn plain(tensor: &Tensor) -> Result<Tensor> {
    tensor.detach().contiguous()
}

struct Computed<F> {
    output: Tensor,
    backward: F,
}

impl<F> Computed<F> {
    fn copy<S: BackendStorage>(&self, pick: fn(&Storage) -> Option<&S>) -> Result<(S, Shape)> {
        let (storage, layout) = self.output.storage_and_layout();
        match (pick(&storage), layout.contiguous_offsets()) {
            (Some(storage), Some((0, _))) => Ok((storage.try_clone(layout)?, layout.shape().clone())),
            _ => bail!("a kernel's output must be a whole tensor on its input's device"),
        }
    }
}

impl<F: Fn(&Tensor, &Tensor, &Tensor) -> Result<(Tensor, Tensor)>> CustomOp2 for Computed<F> {
    fn name(&self) -> &'static str {
        "tlink-fused"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        self.copy(|storage| if let Storage::Cpu(storage) = storage { Some(storage) } else { None })
    }

    fn cuda_fwd(&self, _: &CudaStorage, _: &Layout, _: &CudaStorage, _: &Layout) -> Result<(CudaStorage, Shape)> {
        self.copy(|storage| if let Storage::Cuda(storage) = storage { Some(storage) } else { None })
    }

    fn bwd(
        &self,
        input: &Tensor,
        weight: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let (for_input, for_weight) = (self.backward)(&plain(gradient)?, &plain(input)?, &plain(weight)?)?;
        Ok((divert(input, for_input), divert(weight, for_weight)))
    }
}
