//! What has been said of one word, and by which cue.

use tlink_document::clinical::Standing;
use tlink_syntax::{Effects, Extent};

/// The effects that give each standing.
const STANDINGS: [(Standing, Effects); 4] = [
    (Standing::Planned, Effects::FUTURE),
    (Standing::Hypothetical, Effects::HEDGED.union(Effects::HYPOTHETICAL).union(Effects::GENERIC)),
    (Standing::Negated, Effects::NEGATION),
    (Standing::OtherPerson, Effects::OTHER),
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    pub effects: Effects,
    /// For each of [`STANDINGS`], the first word of the nearest cue that gave it, and one past its last.
    causes: [(u32, u32); 4],
}

impl Mark {
    /// The nearest cue decides when something happens.
    pub fn add(&mut self, effects: Effects, cause: Extent) {
        if effects.intersects(Effects::TIME) {
            self.effects.remove(Effects::TIME);
        }
        if effects.intersects(Effects::ONGOING | Effects::PAST) {
            self.effects.remove(Effects::HYPOTHETICAL);
        }
        self.effects |= effects;
        for (own, _) in self.causes.iter_mut().zip(STANDINGS).filter(|(_, (_, giving))| effects.intersects(*giving)) {
            *own = (cause.start as u32, cause.end as u32);
        }
    }

    /// The same mark with no other effects than these.
    pub fn only(self, effects: Effects) -> Self {
        Self { effects: self.effects & effects, ..self }
    }

    pub fn cause(&self, standing: Standing) -> Option<Extent> {
        let at = STANDINGS.iter().position(|&(own, giving)| own == standing && self.effects.intersects(giving))?;
        Some(Extent { start: self.causes[at].0 as usize, end: self.causes[at].1 as usize })
    }
}
