//! The recall that a recipe's candidates allow.

use std::fmt::{self, Display};

use serde::Serialize;
use tlink_formats::Parsed;

use super::layout::{counted, inert};
use crate::train::{self, Reach};
use crate::{Document, Error, Recipe, Result};

/// The most links in a document that is measured. Scoring under closure takes memory quadratic in them.
const MOST_LINKS: usize = 10_000;

/// The documents that can be measured. A recipe learns its reach from all of them together, so they are kept.
#[derive(Default)]
pub struct Measurable {
    documents: Vec<Document>,
    lacks_text: bool,
}

/// The section of the report.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Candidates {
    Measured {
        recipe: String,
        documents: usize,
        #[serde(flatten)]
        reach: Reach,
    },
    LeftOut {
        left_out: String,
    },
}

impl Measurable {
    pub fn add(&mut self, parsed: Parsed) {
        self.lacks_text |= !parsed.has_text && !parsed.document.relations.is_empty();
        if parsed.has_text && !parsed.document.entities.is_empty() {
            self.documents.push(parsed.document);
        }
    }

    pub fn measure(&self, recipe: Option<Recipe>) -> Candidates {
        self.try_measure(recipe).unwrap_or_else(|reason| Candidates::LeftOut { left_out: reason.to_string() })
    }

    fn try_measure(&self, recipe: Option<Recipe>) -> Result<Candidates> {
        let documents = &self.documents;
        match documents.iter().map(|document| document.relations.len()).max().unwrap_or(0) {
            0 if self.lacks_text => return Err(Error::data("the links have no text: name its folder with --text")),
            0 => return Err(Error::data("there are no links")),
            1..=MOST_LINKS => {}
            _ => return Err(Error::data(format!("a document has more than {MOST_LINKS} links"))),
        }
        let recipe = recipe.map_or_else(|| crate::default_recipe(documents), Ok)?;
        let reach = train::reach(&recipe, documents)?;
        Ok(Candidates::Measured { recipe: recipe.name, documents: documents.len(), reach })
    }
}

impl Display for Candidates {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Measured { recipe, documents, reach } => {
                writeln!(f, "\nRecipe {}, on {}: {reach}", inert(recipe), counted(*documents, "document"))
            }
            Self::LeftOut { left_out } => writeln!(f, "\nThe recall of candidates is left out: {}", inert(left_out)),
        }
    }
}
