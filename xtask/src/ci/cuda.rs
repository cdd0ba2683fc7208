//! `cargo xtask ci --cuda`, for Linux with the toolkit from conda-forge, NVIDIA or Debian.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::ignored::GPU;
use super::steps::Steps;
use super::variable;

/// Where conda-forge, NVIDIA and Debian keep the libraries, under the toolkit's folder.
const LIBRARIES: [&str; 3] = ["lib", "lib64", "lib/x86_64-linux-gnu"];
/// conda-forge installs a compiler that its nvcc accepts. The system's may be too new.
const CONDA_COMPILER: &str = "bin/x86_64-conda-linux-gnu-g++";

/// Builds in `target`, so that the CPU build stays as it is.
pub fn check(steps: &mut Steps, target: &Path) -> Result<()> {
    let has_gpu = Command::new("nvidia-smi").arg("-L").output().is_ok_and(|output| output.stdout.starts_with(b"GPU "));
    use_toolkit(steps, target, has_gpu)?;

    // With all targets shared-build takes part, so the later steps reuse these kernels, which take minutes to compile.
    if steps.run("build", steps.cargo(&["build", "--package=tlink", "--features=cuda", "--all-targets"])).is_none() {
        return Ok(());
    }
    steps.run("start", steps.command(target.join("debug/tlink"), &["--version"]));
    // Not clippy: its build scripts are separate, so it would compile candle's kernels all over again.
    steps.run("tlink-kernels", steps.cargo(&["test", "--package=tlink-kernels", "--features=cuda"]));

    let gpu_tests = |package| vec!["test", package, "--features=cuda", "--tests", "--", "--ignored", GPU];
    let on_gpu = [
        ("tlink-kernels on the GPU", gpu_tests("--package=tlink-kernels")),
        ("tlink-model on the GPU", gpu_tests("--package=tlink-model")),
        ("tlink-train on the GPU", gpu_tests("--package=tlink-train")),
        ("tlink on the GPU", gpu_tests("--package=tlink")),
        ("benchmark", vec!["run", "--release", "--package=xtask", "--features=cuda", "--", "bench", "--device=cuda"]),
    ];
    for (name, arguments) in on_gpu {
        if has_gpu {
            steps.run(name, steps.cargo(&arguments));
        } else {
            steps.skip(name, "nvidia-smi finds no GPU");
        }
    }
    Ok(())
}

/// Sets what the build scripts, the linker and the loader need, from `CUDA_HOME` alone.
fn use_toolkit(steps: &mut Steps, target: &Path, has_gpu: bool) -> Result<()> {
    let home = path::absolute(variable("CUDA_HOME").context("set CUDA_HOME to the CUDA toolkit's folder")?)?;
    ensure!(home.join("bin/nvcc").exists(), "CUDA_HOME is {}, which has no bin/nvcc", home.display());
    let libraries = LIBRARIES.iter().map(|folder| home.join(folder)).find(|path| path.join("libcudart.so").exists());
    let libraries = libraries.with_context(|| format!("{} has no libcudart.so", home.display()))?;
    let stubs = libraries.join("stubs");

    let mut loaded = vec![libraries];
    if !has_gpu {
        // The stub is libcuda.so, and programs ask for libcuda.so.1. Its own folder has stubs of cuBLAS and NVRTC too,
        // which must not hide the real ones.
        let (stub, folder) = (stubs.join("libcuda.so"), target.join("driver-stub"));
        fs::create_dir_all(&folder)?;
        let bytes = fs::read(&stub).with_context(|| format!("cannot read the driver's stub, {}", stub.display()))?;
        fs::write(folder.join("libcuda.so.1"), bytes)?;
        loaded.push(folder);
    }
    prepend(steps, "LD_LIBRARY_PATH", loaded)?;
    prepend(steps, "LIBRARY_PATH", vec![stubs])?;
    // cudarc asks the nvcc on the PATH for the toolkit's version.
    prepend(steps, "PATH", vec![home.join("bin")])?;
    if variable("NVCC_CCBIN").is_none() && home.join(CONDA_COMPILER).exists() {
        steps.set("NVCC_CCBIN", home.join(CONDA_COMPILER));
    }
    steps.set("CUDA_COMPUTE_CAP", variable("CUDA_COMPUTE_CAP").unwrap_or("90".into()));
    steps.set("CUDA_HOME", home);
    steps.set("CARGO_TARGET_DIR", target);
    Ok(())
}

fn prepend(steps: &mut Steps, name: &'static str, mut folders: Vec<PathBuf>) -> Result<()> {
    folders.extend(variable(name).iter().flat_map(env::split_paths));
    steps.set(name, env::join_paths(folders)?);
    Ok(())
}
