//! Compiles `kernels.cu` on first use, and launches its kernels.

use std::sync::LazyLock;

use candle_core::cuda::WrapErr;
use candle_core::cuda::cudarc::driver::{LaunchConfig, PushKernelArg};
use candle_core::cuda::cudarc::nvrtc::compile_ptx;
use candle_core::op::BackpropOp;
use candle_core::{CudaStorage, Error, Layout, Result, Storage, Tensor, bail};

static PTX: LazyLock<std::result::Result<String, String>> = LazyLock::new(|| {
    compile_ptx(include_str!("kernels.cu")).map(|ptx| ptx.to_src()).map_err(|error| error.to_string())
});

/// Runs `threads` threads of a kernel, which fill a new buffer of `length` floats.
///
/// # Safety
/// The kernel must take exactly these numbers and inputs, and stay inside the inputs and the output.
pub(crate) unsafe fn launch(
    name: &str,
    threads: usize,
    numbers: &[u32],
    inputs: &[(&CudaStorage, &Layout)],
    length: usize,
) -> Result<CudaStorage> {
    let ptx = PTX.as_ref().map_err(|error| Error::msg(format!("cannot compile the CUDA kernels: {error}")))?;
    let device = &inputs[0].0.device;
    let function = device.get_or_load_custom_func(name, "tlink-kernels", ptx)?;
    let mut views = Vec::new();
    for (storage, layout) in inputs {
        let Some((begin, end)) = layout.contiguous_offsets() else { bail!("{name}: an input is not contiguous") };
        views.push(storage.as_cuda_slice::<f32>()?.slice(begin..end));
    }
    let (threads, mut out) = (u32::try_from(threads)?, device.alloc_zeros::<f32>(length)?);
    let mut arguments = function.builder();
    arguments.arg(&threads);
    for number in numbers {
        arguments.arg(number);
    }
    for view in &views {
        arguments.arg(view);
    }
    arguments.arg(&mut out);
    let config = LaunchConfig { grid_dim: (threads.div_ceil(256), 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: the caller vouches for the kernel's signature and bounds.
    unsafe { arguments.launch(config) }.w()?;
    Ok(CudaStorage::wrap_cuda_slice(out, device.clone()))
}

/// [`launch`], from tensors to a matrix.
///
/// # Safety
/// As for [`launch`].
pub(crate) unsafe fn launch_on(
    name: &str,
    threads: usize,
    numbers: &[u32],
    inputs: &[&Tensor],
    shape: (usize, usize),
) -> Result<Tensor> {
    let borrowed: Vec<_> = inputs.iter().map(|tensor| tensor.storage_and_layout()).collect();
    let inputs = borrowed.iter().map(|(storage, layout)| match &**storage {
        Storage::Cuda(storage) => Ok((storage, *layout)),
        _ => bail!("{name}: an input is not on the GPU"),
    });
    let inputs = inputs.collect::<Result<Vec<_>>>()?;
    // SAFETY: the caller's promise is passed on.
    let out = unsafe { launch(name, threads, numbers, &inputs, shape.0 * shape.1)? };
    Ok(Tensor::from_storage(Storage::Cuda(out), shape, BackpropOp::none(), false))
}

#[cfg(test)]
mod tests {
    /// NVRTC needs no GPU.
    #[test]
    fn the_kernels_compile() {
        let ptx = super::PTX.as_ref().unwrap();
        for name in ["lstm_advance", "lstm_retreat", "dropout"] {
            assert!(ptx.contains(&format!(".entry {name}(")), "{name}");
        }
    }
}
