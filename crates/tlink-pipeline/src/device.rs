//! Where a model runs.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// The CPU or a GPU. It parses from `cpu`, `cuda` or `cuda:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The threads of rayon's current pool.
    #[default]
    Cpu,
    /// The NVIDIA GPU with this number. It needs the `cuda` feature.
    Cuda(usize),
}

impl Device {
    /// Opens the device. A GPU must first give the reference's results on a small batch.
    pub fn open(self) -> Result<candle_core::Device> {
        let Self::Cuda(number) = self else { return Ok(candle_core::Device::Cpu) };
        if !cfg!(feature = "cuda") {
            return Err(Error::Device(
                "this build has no CUDA support; install the CUDA toolkit, then run \
                 `cargo install --path crates/tlink --features cuda` in tlink's source folder"
                    .into(),
            ));
        }
        // `new_cuda` gives each thread a stream of its own, so a step could read weights that Adam is still writing.
        let gpu = candle_core::Device::new_cuda_with_stream(number);
        let checked = gpu.and_then(|gpu| tlink_kernels::check_lstm(&gpu).map(|()| gpu));
        checked.map_err(|error| Error::Device(format!("cannot use {self}: {error}")))
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "cpu" => Some(Self::Cpu),
            "cuda" => Some(Self::Cuda(0)),
            other => other.strip_prefix("cuda:").and_then(|number| number.parse().ok()).map(Self::Cuda),
        }
        .ok_or_else(|| Error::Device("expected cpu, cuda or cuda:N".into()))
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(number) => write!(f, "cuda:{number}"),
        }
    }
}
