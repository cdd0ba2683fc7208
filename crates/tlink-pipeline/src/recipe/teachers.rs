//! The teachers that a recipe trains for itself.

use serde::{Deserialize, Serialize};

use super::{Recipe, Schedule, table};
use crate::Result;

table! {
    /// Models that learn from the annotations first. The mean of what they say of the unlabelled text then teaches too.
    Teachers {
        /// How many there are. They differ only in their seeds.
        count: usize = 0,
        /// Their pretrained encoder, in place of `encoder.model`. Empty for the same.
        model: String = String::new(),
        /// How many words of the unlabelled text they label, from the longest notes down. 0 for all.
        words: usize = 0,
        /// What else sets them apart from this recipe, as `KEY=VALUE`. Their schedule starts from `"auto"`.
        settings: Vec<String> = Vec::new(),
    }
}

impl Teachers {
    pub(super) fn is_off(&self) -> bool {
        *self == Self::default()
    }
}

impl Recipe {
    /// The recipe of each of its teachers.
    pub fn teacher_recipes(&self) -> Result<Vec<Self>> {
        let Teachers { count, model, settings, .. } = &self.teachers;
        if *count == 0 {
            return Ok(Vec::new());
        }
        let mut teacher = Self { teachers: Teachers::default(), schedule: Schedule::default(), ..self.clone() };
        if !model.is_empty() {
            teacher.encoder.model.clone_from(model);
        }
        teacher.set_all(settings)?;
        // Students with different seeds then have no teacher in common.
        let seed = |number| self.seed.wrapping_mul(*count as u64).wrapping_add(number) & i64::MAX as u64;
        Ok((0..*count as u64).map(|number| Self { seed: seed(number), ..teacher.clone() }).collect())
    }
}
