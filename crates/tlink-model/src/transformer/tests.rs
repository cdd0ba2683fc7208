use std::collections::HashMap;

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use candle_transformers::models::{bert, xlm_roberta};
use serde_json::{Value, json};
use tlink_kernels::Gradient;

use super::*;
use crate::{Parameters, Stream};

fn config(model_type: &str) -> Value {
    json!({
        "model_type": model_type, "vocab_size": 9, "hidden_size": 6, "intermediate_size": 5, "num_attention_heads": 2,
        "num_hidden_layers": 2, "max_position_embeddings": 10, "type_vocab_size": 1, "pad_token_id": 1,
        "hidden_act": "gelu", "hidden_dropout_prob": 0.1, "attention_probs_dropout_prob": 0.2,
        "layer_norm_eps": 1e-5, "initializer_range": 0.02, "position_embedding_type": "absolute",
    })
}

fn tiny(model_type: &str) -> (Transformer, HashMap<String, Tensor>, Parameters) {
    let encoder = Transformer::from_config(&config(model_type).to_string()).unwrap();
    let checkpoint = encoder.random_checkpoint(1).unwrap();
    let parameters = encoder.import(checkpoint.clone(), &Device::Cpu).unwrap();
    (encoder, checkpoint, parameters)
}

fn batch(lengths: &[usize]) -> PieceBatch {
    let pieces = 0..lengths.iter().sum::<usize>() as u32;
    let ids = pieces.clone().map(|piece| 3 + (piece * piece + piece / 3) % 6).collect();
    PieceBatch { ids, lengths: lengths.to_vec(), rows: pieces.collect(), ends: [0, 2] }
}

fn predict(encoder: &Transformer, parameters: &Parameters, batch: &PieceBatch) -> Tensor {
    encoder.encode(&mut Pass::predicting(parameters), batch, Products::default()).unwrap()
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

fn distance(a: &Tensor, b: &Tensor) -> f32 {
    assert_eq!(a.dims(), b.dims());
    values(a).iter().zip(values(b)).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

/// A loss with dropout, and each parameter's gradient in full.
fn learn(encoder: &Transformer, parameters: &Parameters, batch: &PieceBatch) -> (f32, HashMap<String, Tensor>) {
    let mut pass = Pass::training(parameters, Stream::new(1));
    let loss = encoder.encode(&mut pass, batch, Products::default()).unwrap().sin().unwrap().sum_all().unwrap();
    let mut sums = HashMap::new();
    for (name, gradient) in pass.gradients(&loss).unwrap() {
        let zeros = parameters.get(&name).unwrap().zeros_like().unwrap();
        let gradient = match gradient {
            Gradient::Dense(values) => values,
            Gradient::Rows { ids, values, column } => {
                let rows = values.narrow(1, column, encoder.width()).unwrap().contiguous().unwrap();
                zeros.index_add(&Tensor::new(ids, zeros.device()).unwrap(), &rows, 0).unwrap()
            }
            _ => unreachable!(),
        };
        assert!(sums.insert(name, gradient).is_none());
    }
    (loss.to_scalar().unwrap(), sums)
}

#[test]
fn predicts_as_the_stock_models_do() {
    for model_type in ["bert", "xlm-roberta"] {
        let ((encoder, checkpoint, parameters), batch) = (tiny(model_type), batch(&[6, 1, 4]));
        let weights = VarBuilder::from_tensors(checkpoint, DType::F32, &Device::Cpu);
        let stock = |ids: &[u32]| {
            let framed = Tensor::new([&[0], ids, &[2]].concat(), &Device::Cpu)?.unsqueeze(0)?;
            let (types, mask) = (framed.zeros_like()?, framed.ones_like()?);
            let states = if model_type == "bert" {
                let config = serde_json::from_value(config(model_type)).unwrap();
                bert::BertModel::load(weights.clone(), &config)?.forward(&framed, &types, None)?
            } else {
                let config = serde_json::from_value(config(model_type)).unwrap();
                let model = xlm_roberta::XLMRobertaModel::new(&config, weights.clone())?;
                model.forward(&framed, &mask, &types, None, None, None)?
            };
            states.squeeze(0)?.narrow(0, 1, ids.len())
        };
        let expected = [0..6, 6..7, 7..11].map(|range| stock(&batch.ids[range]).unwrap());
        let distance = distance(&predict(&encoder, &parameters, &batch), &Tensor::cat(&expected, 0).unwrap());
        assert!(distance < 1e-5, "{model_type}: {distance}");
    }
}

#[test]
fn every_parameter_gets_its_true_gradient() {
    let ((encoder, _, parameters), mut batch) = (tiny("roberta"), batch(&[2, 9]));
    batch.rows = vec![10, 0, 4, 4];
    let (_, gradients) = learn(&encoder, &parameters, &batch);
    for (name, parameter) in parameters.iter() {
        let (start, found) = (values(parameter), values(&gradients[name]));
        assert!(found.iter().any(|slope| slope.abs() > 0.01), "{name}");
        let loss_at = |i: usize, step: f32| {
            let mut moved = start.clone();
            moved[i] += step;
            parameter.set(&Tensor::from_vec(moved, parameter.shape(), &Device::Cpu).unwrap()).unwrap();
            learn(&encoder, &parameters, &batch).0
        };
        for (i, found) in found.into_iter().enumerate() {
            let slope = (loss_at(i, 2e-3) - loss_at(i, -2e-3)) / 4e-3;
            assert!((found - slope).abs() < 3e-3 * slope.abs().max(1.0), "{name}[{i}]: {found} against {slope}");
        }
        loss_at(0, 0.0);
    }
}

#[test]
fn each_dropout_rate_acts_in_training_alone() {
    for (hidden, attention) in [(0.0, 0.0), (0.3, 0.0), (0.0, 0.3)] {
        let ((mut encoder, _, parameters), batch) = (tiny("bert"), batch(&[5, 3]));
        (encoder.0.dropout, encoder.0.attention_dropout) = (hidden, attention);
        let trained =
            encoder.encode(&mut Pass::training(&parameters, Stream::new(1)), &batch, Products::default()).unwrap();
        assert_eq!(distance(&trained, &predict(&encoder, &parameters, &batch)) > 0.0, hidden + attention > 0.0);
    }
}

#[test]
fn a_long_sequence_is_read_in_windows() {
    let ((encoder, _, parameters), long) = (tiny("bert"), batch(&[12]));
    let (ids, rows) = ([&long.ids[..8], &long.ids[4..]].concat(), (0..6).chain(10..16).collect());
    let windows = PieceBatch { ids, lengths: vec![8, 8], rows, ends: long.ends };
    assert_eq!(distance(&predict(&encoder, &parameters, &long), &predict(&encoder, &parameters, &windows)), 0.0);
}

#[test]
fn names_and_sizes_are_those_of_saved_models() {
    let (encoder, _, parameters) = tiny("roberta");
    let mut planned = Vec::from_iter(encoder.blueprints().into_iter().map(|plan| (plan.name, plan.shape)));
    planned.sort();
    assert_eq!(planned, Vec::from_iter(parameters.iter().map(|(name, value)| (name.into(), value.dims2().unwrap()))));
    let expected = [
        ("1.attention.inner", (7, 18)),
        ("1.attention.norm", (2, 6)),
        ("1.attention.outer", (7, 6)),
        ("1.feed_forward.inner", (7, 5)),
        ("1.feed_forward.norm", (2, 6)),
        ("1.feed_forward.outer", (6, 6)),
        ("norm", (2, 6)),
        ("positions", (8, 6)),
        ("words", (9, 6)),
    ];
    assert_eq!(planned[6..], expected.map(|(name, shape)| (Transformer::PREFIX.to_owned() + name, shape)));

    let saved = r#"{"pieces":9,"positions":8,"unused_positions":2,"width":6,"inner":5,"heads":2,"layers":2,"epsilon":0.00001,"dropout":0.1,"attention_dropout":0.2}"#;
    assert_eq!(serde_json::from_str::<Transformer>(saved).unwrap(), encoder);
    assert_eq!(serde_json::from_str::<Transformer>(&serde_json::to_string(&encoder).unwrap()).unwrap(), encoder);
    assert!(serde_json::from_str::<Transformer>(&saved.replace(r#""heads":2"#, r#""heads":0"#)).is_err());
}

#[test]
fn imports_other_spellings_and_half_precision() {
    let ((encoder, checkpoint, parameters), batch) = (tiny("bert"), batch(&[4]));
    let respelt = checkpoint.iter().map(|(name, tensor)| {
        let name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        (format!("bert.{name}"), tensor.to_dtype(DType::F16).unwrap())
    });
    let head = ("cls.predictions.bias".to_owned(), Tensor::new(&[1u32], &Device::Cpu).unwrap());
    let imported = encoder.import(respelt.chain([head]).collect(), &Device::Cpu).unwrap();
    assert!(distance(&predict(&encoder, &imported, &batch), &predict(&encoder, &parameters, &batch)) < 0.02);
}

#[test]
fn says_what_is_wrong_with_a_checkpoint() {
    let ((encoder, checkpoint, _), name) = (tiny("bert"), "encoder.layer.1.output.dense.bias");
    let zeros = |length: usize, dtype| Tensor::zeros(length, dtype, &Device::Cpu).ok();
    for (tensor, expected) in [(None, "missing"), (zeros(5, DType::F32), "[5]"), (zeros(6, DType::U8), "not floats")] {
        let mut checkpoint = checkpoint.clone();
        checkpoint.remove(name);
        checkpoint.extend(tensor.map(|tensor| (name.to_owned(), tensor)));
        let message = encoder.import(checkpoint, &Device::Cpu).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(expected), "{message}");
    }
}

#[test]
fn says_what_is_wrong_with_a_config() {
    for (key, value, expected) in [
        ("model_type", json!("gpt2"), "model_type is \"gpt2\""),
        ("hidden_act", json!("relu"), "hidden_act is \"relu\""),
        ("position_embedding_type", json!("relative_key"), "only absolute"),
        ("is_decoder", json!(true), "needs an encoder"),
        ("num_hidden_layers", json!(u32::MAX), "layers"),
        ("max_position_embeddings", json!(2), "positions"),
        ("num_attention_heads", json!(4), "cannot be shared"),
        ("hidden_dropout_prob", json!(1.0), "dropout"),
        ("layer_norm_eps", json!(0.0), "epsilon"),
    ] {
        let mut config = config("bert");
        config[key] = value;
        let message = Transformer::from_config(&config.to_string()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn refuses_a_batch_that_does_not_add_up() {
    let ((encoder, _, parameters), good) = (tiny("bert"), batch(&[3]));
    for bad in [
        PieceBatch { lengths: vec![4], ..good.clone() },
        PieceBatch { rows: vec![3], ..good.clone() },
        PieceBatch { ends: [0, 9], ..good },
        PieceBatch::default(),
    ] {
        assert!(encoder.encode(&mut Pass::predicting(&parameters), &bad, Products::default()).is_err());
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_matches_the_cpu() {
    let ((encoder, checkpoint, parameters), batch) = (tiny("roberta"), batch(&[2, 9, 5]));
    let on_gpu = encoder.import(checkpoint, &Device::new_cuda(0).unwrap()).unwrap();
    assert!(distance(&predict(&encoder, &on_gpu, &batch), &predict(&encoder, &parameters, &batch)) < 1e-4);
    let (found, expected) = (learn(&encoder, &on_gpu, &batch).1, learn(&encoder, &parameters, &batch).1);
    for (name, expected) in &expected {
        assert!(distance(&found[name], expected) < 1e-3, "{name}");
    }
}
