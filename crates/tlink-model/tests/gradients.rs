//! Whole networks against finite differences, with dropout and a batch above one.

use candle_core::{Device, Tensor};
use tlink_kernels::Gradient;
use tlink_model::{Architecture, Batch, Encoder, EncoderKind, Network, Pass, Stream, Table};

fn network(kind: EncoderKind, bidirectional: bool, attention: bool) -> Network {
    let mut encoder = Encoder::default();
    (encoder.kind, encoder.bidirectional, encoder.attention) = (kind, bidirectional, attention);
    (encoder.units, encoder.filters, encoder.widths) = (3, 3, vec![2, 3]);
    let mut architecture =
        Architecture::new(vec![Table::new("words", 5, 3, 1.0), Table::new("tags", 2, 2, 1.0)], encoder, 3);
    (architecture.features, architecture.input_dropout, architecture.output_dropout) = (1, 0.25, 0.25);
    Network::random(architecture, 4, &Device::Cpu).unwrap()
}

fn batch() -> Batch {
    let mut batch = Batch::default();
    batch.lengths = vec![2, 4, 3];
    batch.ids = vec![vec![0, 1, 2, 3, 4, 4, 1, 0, 2], vec![0, 1, 1, 0, 0, 1, 0, 1, 1]];
    batch.features = (0..9).map(|i| i as f32 / 9.0).collect();
    batch
}

fn dense(gradient: &Gradient, like: &Tensor) -> Vec<f32> {
    let matrix = match gradient {
        Gradient::Dense(values) => values.clone(),
        Gradient::Rows { ids, values, column } => {
            let rows = values.narrow(1, *column, like.dims()[1]).unwrap().contiguous().unwrap();
            like.zeros_like().unwrap().index_add(&Tensor::new(ids.as_slice(), &Device::Cpu).unwrap(), &rows, 0).unwrap()
        }
        _ => unreachable!(),
    };
    matrix.flatten_all().unwrap().to_vec1().unwrap()
}

#[test]
fn every_parameter_of_every_encoder_gets_its_true_gradient() {
    use EncoderKind::{Cnn, Lstm};
    for network in
        [network(Lstm, false, false), network(Lstm, true, false), network(Lstm, true, true), network(Cnn, false, false)]
    {
        let loss = |logits: &Tensor| logits.sqr().unwrap().sum_all().unwrap();
        let training = || Pass::training(network.parameters(), Stream::new(1));
        let mut pass = training();
        let start = loss(&network.logits(&mut pass, &batch()).unwrap());
        let gradients = pass.gradients(&start).unwrap();
        for (name, parameter) in network.parameters().iter() {
            let parts: Vec<_> =
                gradients.iter().filter(|part| part.0 == name).map(|part| dense(&part.1, parameter)).collect();
            let values: Vec<f32> = parameter.flatten_all().unwrap().to_vec1().unwrap();
            let loss_at = |i: usize, step: f32| {
                let mut moved = values.clone();
                moved[i] += step;
                parameter.set(&Tensor::from_vec(moved, parameter.shape(), &Device::Cpu).unwrap()).unwrap();
                loss(&network.logits(&mut training(), &batch()).unwrap()).to_scalar::<f32>().unwrap()
            };
            for i in 0..values.len() {
                let found: f32 = parts.iter().map(|part| part[i]).sum();
                let slope = (loss_at(i, 1e-3) - loss_at(i, -1e-3)) / 2e-3;
                assert!((found - slope).abs() < 3e-3, "{name}[{i}]: found {found}, expected {slope}");
            }
            loss_at(0, 0.0);
        }
    }
}

#[test]
fn weights_of_another_shape_are_refused() {
    let (lstm, both) = (network(EncoderKind::Lstm, false, false), network(EncoderKind::Lstm, true, false));
    assert!(Network::new(lstm.architecture().clone(), both.parameters().clone()).is_err());
    assert!(Network::new(lstm.architecture().clone(), lstm.parameters().duplicate().unwrap()).is_ok());
}
