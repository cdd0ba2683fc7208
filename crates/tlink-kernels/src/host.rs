//! Tensors on the CPU, as slices.

use std::ops::{Deref, Range};

use candle_core::{CpuStorage, DType, Result, Storage, StorageRef, Tensor, bail};

/// The floats of a contiguous tensor on the CPU, borrowed.
pub(crate) struct Floats<'a> {
    storage: StorageRef<'a>,
    range: Range<usize>,
}

impl<'a> Floats<'a> {
    pub fn of(tensor: &'a Tensor) -> Result<Self> {
        let (storage, layout) = tensor.storage_and_layout();
        match layout.contiguous_offsets() {
            Some((begin, end)) if tensor.device().is_cpu() && tensor.dtype() == DType::F32 => {
                Ok(Self { storage, range: begin..end })
            }
            _ => bail!("expected contiguous 32-bit floats on the CPU, found {:?} in {layout:?}", tensor.dtype()),
        }
    }
}

impl Deref for Floats<'_> {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match &*self.storage {
            Storage::Cpu(CpuStorage::F32(values)) => &values[self.range.clone()],
            _ => unreachable!("`Floats::of` checked the device and the type"),
        }
    }
}
