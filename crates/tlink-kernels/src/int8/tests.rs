use candle_core::Tensor;

use super::product::{Packed, Path, ROW_BLOCK, byte};
use super::{Int8Affine, Int8Lstm};
use crate::simd::Isa;
use crate::testing::{noise, values};
use crate::{Direction, States, lstm};

#[test]
fn every_instruction_set_gives_the_exact_sums() {
    for (rows, depth, columns) in [(1, 1, 1), (1, 96, 384), (ROW_BLOCK, 7, 130), (3 * ROW_BLOCK, 209, 64)] {
        // Half of the values are at an end of the range, where a sum of two could overflow.
        let whole = |shape, seed| {
            values(&(noise(shape, seed) * 254.0).unwrap().round().unwrap().clamp(-127f32, 127f32).unwrap())
        };
        let (left, mut right) = (whole((rows, depth), 1), whole((depth, columns), 2));
        // Each two rows' sizes come to 127, so no weight is rounded.
        right[..columns].fill(-127.0);
        for at in (0..depth * columns).filter(|at| at / columns % 2 == 1) {
            right[at] = (127.0 - right[at - columns].abs()).copysign(right[at]);
        }
        for path in Path::available() {
            let packed = Packed::new(path, (depth, columns), |row, column| right[row * columns + column]);
            let (mut bytes, mut out) = (vec![path.zero(); rows * packed.depth], vec![0; rows * packed.width()]);
            left.iter()
                .enumerate()
                .for_each(|(at, &own)| bytes[at / depth * packed.depth + at % depth] = byte(own, path.zero()));
            packed.multiply(&bytes, depth % 2 == 0, &mut out);
            for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
                let sum: f32 = (0..depth).map(|k| left[row * depth + k] * right[k * columns + column]).sum();
                assert_eq!(out[row * packed.width() + column], sum as i32, "{path:?} at {row}, {column}");
            }
        }
    }
}

#[test]
fn the_greatest_products_do_not_saturate() {
    for (path, sign) in Path::available().flat_map(|path| [(path, 1), (path, -1)]) {
        // Each weight is 63.5, and rounds up.
        let packed = Packed::new(path, (4, 1), |_, _| sign as f32);
        let mut out = vec![0; packed.width()];
        packed.multiply(&[byte(127.0, path.zero()); 4], false, &mut out);
        assert_eq!(out[0], sign * 4 * 127 * 64, "{path:?}");
    }
}

#[test]
fn every_instruction_set_is_near_the_32_bit_lstm() {
    for (lengths, inputs, units) in [(&[1][..], 2, 1), (&[5, 1, 131], 13, 7), (&[60, 61], 136, 96)] {
        let input = noise((lengths.iter().sum(), inputs), 1);
        let weights =
            [2, 3].map(|seed| (noise((units + inputs + 1, 4 * units), seed) / (units as f64).sqrt()).unwrap());
        let exact = |side: usize, direction| lstm(&input, &weights[side], lengths, direction, States::All).unwrap();
        let expected = values(&Tensor::cat(&[exact(0, Direction::Forward), exact(1, Direction::Backward)], 1).unwrap());
        let parts = [input.narrow(1, 0, 1).unwrap(), input.narrow(1, 1, inputs - 1).unwrap()];
        for (path, isa) in Path::available().flat_map(|path| Isa::available().map(move |isa| (path, isa))) {
            let rounded = Int8Lstm::with(path, isa, weights.each_ref()).unwrap();
            let found = values(&rounded.states(&parts.each_ref(), lengths).unwrap());
            let worst =
                found.iter().zip(&expected).map(|(found, expected)| (found - expected).abs()).fold(0.0, f32::max);
            assert!(found.len() == expected.len() && worst < 0.015, "{path:?} {isa:?} {units} units: {worst}");
        }
    }
}

#[test]
fn a_sequence_does_not_depend_on_its_neighbours() {
    let (input, weight) = (noise((90, 5), 1), noise((9, 12), 2));
    let rounded = Int8Lstm::new([&weight, &weight]).unwrap();
    let among = rounded.states(&[&input], &[70, 13, 7]).unwrap().narrow(0, 70, 13).unwrap();
    assert_eq!(values(&among), values(&rounded.states(&[&input.narrow(0, 70, 13).unwrap()], &[13]).unwrap()));
    assert!(rounded.states(&[&input], &[70]).is_err());
}

#[test]
fn every_instruction_set_is_near_the_32_bit_layer() {
    for (rows, inputs, outputs) in [(1, 1, 1), (25, 192, 130)] {
        let (input, weight) = (noise((rows, inputs), 1), noise((inputs + 1, outputs), 2));
        for path in Path::available() {
            let found = Int8Affine::with(path, &weight).unwrap().apply(&input).unwrap();
            crate::testing::assert_close(&found, &crate::affine(&input, &weight).unwrap(), 1e-2);
        }
    }
}
