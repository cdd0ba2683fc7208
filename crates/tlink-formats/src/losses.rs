//! What a format could not hold.

use std::fmt;

/// One kind of thing that the output lacks, or holds in a changed form.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// What happened, such as "brat cannot hold a link's score".
    pub what: String,
    /// How many times.
    pub count: usize,
    /// The first document concerned, counted from 1. In a damaged table an id may be words of a note.
    pub first: usize,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.count {
            1 => write!(f, "{} (in document {})", self.what, self.first),
            count => write!(f, "{} ({count} times, first in document {})", self.what, self.first),
        }
    }
}

/// Counts losses by kind, so that a corpus gives a few lines and not one for each annotation.
#[derive(Debug, Default)]
pub(crate) struct Losses {
    /// The number of the document being written.
    pub document: usize,
    pub list: Vec<Loss>,
}

impl Losses {
    pub fn add(&mut self, what: &'static str) {
        match self.list.iter_mut().find(|loss| loss.what == what) {
            Some(loss) => loss.count += 1,
            None => self.list.push(Loss { what: what.into(), count: 1, first: self.document }),
        }
    }

    pub fn add_if(&mut self, lost: bool, what: &'static str) {
        if lost {
            self.add(what);
        }
    }
}
