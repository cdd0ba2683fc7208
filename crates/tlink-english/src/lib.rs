#![doc = include_str!("../README.md")]

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../model/", $name)))),*] };
}

/// The names and contents of the files of the model's folder.
pub static FILES: &[(&str, &[u8])] =
    files!["model.json", "recipe.toml", "tokenizer.json", "weights.safetensors", "README.md"];
