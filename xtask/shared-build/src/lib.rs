//! Empty on purpose. Cargo picks the features of each dependency afresh for every `-p`, so testing the crates one at a
//! time would compile candle six times over. Each crate that uses candle has this one as a dev-dependency, which makes
//! the features the same for all of them. Packaging drops it.
