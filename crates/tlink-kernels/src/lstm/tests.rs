use super::*;
use crate::testing::{assert_finite_differences, assert_same_op, noise};

/// Runs one path against the reference, on sizes that fill no vector and no tile, and on the paper's.
fn assert_matches_reference(device: &Device, path: impl Fn(&Tensor, &Tensor, Schedule) -> Result<Tensor>) {
    let many: Vec<usize> = (0..45).map(|i| 1 + i * 7 % 9).collect();
    let cases: [(&[usize], usize, usize); 4] =
        [(&[1], 1, 1), (&[3, 7, 1, 7], 5, 3), (&many, 2, 17), (&[6, 4], 67, 100)];
    for (lengths, inputs, units) in cases {
        let x = noise((lengths.iter().sum(), inputs), 1).to_device(device).unwrap();
        let w = noise((units + inputs + 1, 4 * units), 2).to_device(device).unwrap();
        for (direction, states) in [
            (Direction::Forward, States::Last),
            (Direction::Backward, States::All),
            (Direction::Forward, States::All),
            (Direction::Backward, States::Last),
        ] {
            let fused = |x: &Tensor, w: &Tensor| path(x, w, Schedule::new(lengths, direction, states));
            assert_same_op(&x, &w, fused, |x, w| reference::lstm(x, w, lengths, direction, states), 2e-5);
        }
    }
}

#[test]
fn every_instruction_set_matches_the_reference() {
    for isa in Isa::available() {
        assert_matches_reference(&Device::Cpu, |x, w, schedule| cpu::lstm(isa, x, w, schedule));
    }
}

#[test]
fn the_stepwise_path_matches_the_reference() {
    assert_matches_reference(&Device::Cpu, stepwise::lstm);
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_matches_the_reference() {
    let device = Device::new_cuda(0).unwrap();
    check_lstm(&device).unwrap();
    assert_matches_reference(&device, stepwise::lstm);
}

#[test]
fn gradients_match_finite_differences() {
    for (direction, states) in [(Direction::Forward, States::Last), (Direction::Backward, States::All)] {
        assert_finite_differences(&noise((9, 2), 1), &noise((6, 12), 2), |x, w| {
            lstm(x, w, &[2, 4, 3], direction, states)
        });
    }
}

#[test]
fn the_first_use_check_passes_on_the_cpu() {
    assert!(check_lstm(&Device::Cpu).is_ok());
}

#[test]
fn refuses_shapes_that_do_not_fit() {
    let (x, w) = (noise((4, 2), 1), noise((6, 12), 2));
    for lengths in [&[3][..], &[4, 0], &[]] {
        assert!(lstm(&x, &w, lengths, Direction::Forward, States::Last).is_err());
    }
    assert!(lstm(&x, &noise((7, 12), 2), &[4], Direction::Forward, States::Last).is_err());
}

#[test]
fn reading_from_the_tables_matches_the_reference() {
    let lengths = [4, 1, 9, 4];
    let (words, tags, features) = (noise((70, 5), 1), noise((6, 3), 2), crate::testing::values(&noise((18, 2), 3)));
    let [word_ids, tag_ids] = [70, 6].map(|rows| Vec::from_iter((0..18).map(|token| token * 5 % rows)));
    let both = [(&words, &word_ids[..]), (&tags, &tag_ids[..])];
    for (lookups, features, units) in
        [(&both[..], &features[..], 100), (&both[..1], &features, 7), (&both[1..], &[], 1)]
    {
        let input = crate::gather(lookups, features).unwrap();
        let weight = (noise((units + input.dims()[1] + 1, 4 * units), 4) / (units as f64).sqrt()).unwrap();
        for (direction, states) in [(Direction::Forward, States::Last), (Direction::Backward, States::All)] {
            let expected = reference::lstm(&input, &weight, &lengths, direction, states).unwrap();
            for isa in Isa::available() {
                let found =
                    looked_up::run(isa, lookups, features, &weight, &Schedule::new(&lengths, direction, states));
                crate::testing::assert_close(&found.unwrap(), &expected, 3e-6);
            }
        }
    }
}
