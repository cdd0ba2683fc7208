//! Weights under Hugging Face's names.

use std::collections::HashMap;

use candle_core::{DType, Device, Error, Result, Tensor};

use super::{ATTENTION, FEED_FORWARD, NORM, POSITIONS, Sizes, Transformer, WORDS, names};
use crate::Parameters;

const TYPES: &str = "embeddings.token_type_embeddings.weight";

/// DistilBERT's names for modules, with BERT's. It has no token types.
const DISTILBERT: [(&str, &str); 9] = [
    ("transformer.layer.", "encoder.layer."),
    ("attention.q_lin", "attention.self.query"),
    ("attention.k_lin", "attention.self.key"),
    ("attention.v_lin", "attention.self.value"),
    ("attention.out_lin", "attention.output.dense"),
    ("sa_layer_norm", "attention.output.LayerNorm"),
    ("ffn.lin1", "intermediate.dense"),
    ("ffn.lin2", "output.dense"),
    ("output_layer_norm", "output.LayerNorm"),
];

/// The modules of a checkpoint that make one of our matrices.
enum Source {
    Table(&'static str, usize),
    Norm(String),
    /// Dense layers on one input, which are joined side by side, with the inputs and outputs of each.
    Dense(Vec<String>, usize, usize),
}

impl Transformer {
    /// Makes the encoder's parameters from a Hugging Face checkpoint, of any type of float. Its heads are ignored.
    ///
    /// Every piece is of the first token type, so that type's embedding is added to those of the positions.
    pub fn import(&self, tensors: HashMap<String, Tensor>, device: &Device) -> Result<Parameters> {
        let Sizes { width, positions, unused_positions, .. } = self.0;
        let has_types = !tensors.keys().any(|name| name.contains(DISTILBERT[0].0));
        let mut checkpoint =
            Checkpoint(tensors.into_iter().map(|(name, tensor)| (usual_name(&name), tensor)).collect());
        let mut parameters = Parameters::default();
        for (name, source) in self.sources() {
            let mut matrix = checkpoint.matrix(&source, width)?;
            if name == POSITIONS && has_types {
                let types = checkpoint.0.get(TYPES).and_then(|types| types.dims().first().copied()).unwrap_or(1);
                let first_type = checkpoint.take(TYPES, &[types, width])?.narrow(0, 0, 1)?;
                matrix = matrix.narrow(0, unused_positions, positions)?.broadcast_add(&first_type)?;
            }
            parameters.insert(&name, &matrix.contiguous()?.to_device(device)?)?;
        }
        Ok(parameters)
    }

    /// Seeded weights that [`Self::import`] accepts, for tests.
    #[doc(hidden)]
    pub fn random_checkpoint(&self, seed: u64) -> Result<HashMap<String, Tensor>> {
        let width = self.0.width;
        let shapes = self.sources().into_iter().flat_map(|(_, source)| source.shapes(width));
        let tensors = shapes.chain([(TYPES.to_owned(), vec![1, width])]).map(|(name, shape)| {
            let (mut drawn, spread) = (Parameters::default(), (width as f32).sqrt().recip());
            drawn.insert_random(&name, (1, shape.iter().product()), spread, seed, &Device::Cpu)?;
            let mean = if name.ends_with("LayerNorm.weight") { 1.0 } else { 0.0 };
            let tensor = (drawn.get(&name)?.detach().reshape(shape)? + mean)?;
            Ok((name, tensor))
        });
        tensors.collect()
    }

    fn sources(&self) -> Vec<(String, Source)> {
        let Sizes { pieces, positions, unused_positions, width, inner, layers, .. } = self.0;
        let mut sources = vec![
            (WORDS.into(), Source::Table("embeddings.word_embeddings", pieces)),
            (POSITIONS.into(), Source::Table("embeddings.position_embeddings", unused_positions + positions)),
            (NORM.into(), Source::Norm("embeddings.LayerNorm".into())),
        ];
        for layer in 0..layers {
            let module = |name: &str| format!("encoder.layer.{layer}.{name}");
            let projections = ["query", "key", "value"].map(|part| module(&format!("attention.self.{part}")));
            sources.extend(names(layer, ATTENTION).into_iter().zip([
                Source::Dense(projections.into(), width, width),
                Source::Dense(vec![module("attention.output.dense")], width, width),
                Source::Norm(module("attention.output.LayerNorm")),
            ]));
            sources.extend(names(layer, FEED_FORWARD).into_iter().zip([
                Source::Dense(vec![module("intermediate.dense")], width, inner),
                Source::Dense(vec![module("output.dense")], inner, width),
                Source::Norm(module("output.LayerNorm")),
            ]));
        }
        sources
    }
}

impl Source {
    /// The names and shapes of the tensors, with each weight before its bias.
    fn shapes(&self, width: usize) -> Vec<(String, Vec<usize>)> {
        let pair = |module: &str, weight: Vec<usize>| {
            let bias = vec![weight[0]];
            [(format!("{module}.weight"), weight), (format!("{module}.bias"), bias)]
        };
        match self {
            Self::Table(module, rows) => vec![(format!("{module}.weight"), vec![*rows, width])],
            Self::Norm(module) => pair(module, vec![width]).into(),
            Self::Dense(modules, inputs, outputs) => {
                modules.iter().flat_map(|module| pair(module, vec![*outputs, *inputs])).collect()
            }
        }
    }
}

struct Checkpoint(HashMap<String, Tensor>);

impl Checkpoint {
    fn matrix(&mut self, source: &Source, width: usize) -> Result<Tensor> {
        let tensors = source.shapes(width).into_iter().map(|(name, shape)| self.take(&name, &shape));
        let tensors = tensors.collect::<Result<Vec<_>>>()?;
        match source {
            Source::Table(..) => Tensor::cat(&tensors, 0),
            Source::Norm(_) => Tensor::stack(&tensors, 0),
            Source::Dense(..) => {
                let layers = tensors.chunks(2).map(|pair| Tensor::cat(&[&pair[0], &pair[1].unsqueeze(1)?], 1));
                Tensor::cat(&layers.collect::<Result<Vec<_>>>()?, 0)?.t()
            }
        }
    }

    fn take(&mut self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let problem = match self.0.remove(name) {
            None => "is missing".into(),
            Some(tensor) if tensor.dims() != shape => {
                format!("has the shape {:?}, and config.json implies {shape:?}", tensor.dims())
            }
            Some(tensor) if !tensor.dtype().is_float() => format!("holds {:?}, and not floats", tensor.dtype()),
            Some(tensor) => return tensor.to_dtype(DType::F32)?.contiguous(),
        };
        Err(Error::Msg(format!("the tensor {name} {problem}")))
    }
}

/// Without the prefix of a model that has a head, and without TensorFlow's words for a norm's parts.
fn usual_name(name: &str) -> String {
    let name = ["bert.", "distilbert.", "roberta."].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let name = DISTILBERT.iter().fold(name.to_owned(), |name, (own, usual)| name.replace(own, usual));
    name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
}
