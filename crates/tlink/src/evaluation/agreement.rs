//! Agreement between the annotators of Anafora folders.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anafora_reader::Data;
use rayon::prelude::*;
use tlink_eval::Counts;
use tlink_eval::anafora::{Annotations, Comparison, Side};
use tlink_formats::ReadOptions;

use super::corpus;
use super::rows::DocumentRows;
use super::table::Scored;
use crate::{Error, Result};

/// The annotator of adjudicated files.
const GOLD: &str = "gold";

pub fn score(root: &Path, comparison: &Comparison, options: &ReadOptions) -> Result<Vec<Result<Scored>>> {
    let found = corpus::anafora_documents(root, options)?;
    if found.is_empty() {
        let message = "give predictions with -p, or Anafora folders with a file for each annotator";
        return Err(Error::usage(format!("{}: {message}", root.display())));
    }
    let mut documents: Vec<_> = found
        .iter()
        .map(|document| (&document.name, corpus::matching_files(document, Side::Reference, options)))
        .collect();
    documents.retain(|(_, files)| !files.is_empty());
    if documents.is_empty() {
        return Err(corpus::none_matches(root));
    }
    // Of two annotators, the one whose file the system lists first is the reference.
    let order = corpus::listing_order(root);
    documents.iter_mut().for_each(|(_, files)| files.sort_by_key(|file| order.get(file)));
    documents.sort_by_key(|(_, files)| order.get(&files[0]));
    Ok(documents.par_iter().map(|(name, files)| document(name, files, comparison)).collect())
}

fn document(name: &str, files: &[PathBuf], comparison: &Comparison) -> Result<Scored> {
    let mut scored = Scored::default();
    let mut finished = Vec::new();
    for path in files {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_empty = path.metadata().is_ok_and(|metadata| metadata.len() == 0);
        if !is_empty && !file_name.contains(".inprogress.") && !file_name.contains(".preannotation.") {
            let annotator = file_name.rsplit('.').take(3).last().unwrap_or_default().to_owned();
            finished.push((annotator, path.as_path(), Data::read(path).map_err(Error::data)?));
        }
    }
    if finished.len() < 2 {
        scored.warnings.push(format!("{name:?} has fewer than two finished annotation files, and is not scored"));
        return Ok(scored);
    }
    let work: Vec<_> =
        finished.iter().map(|(name, path, data)| (name.as_str(), *path, Annotations::from(data))).collect();
    let mut rows: Vec<(Vec<String>, Counts)> = Vec::new();
    let mut positions = HashMap::new();
    for (i, first) in work.iter().enumerate() {
        for second in &work[i + 1..] {
            let named = [first.0, second.0];
            let prefixes = [versus(named), versus(named.map(|name| if name == GOLD { GOLD } else { "annotator" }))];
            for row in scored.compare(comparison, [&first.2, &second.2], [first.1, second.1])?.rows {
                for prefix in &prefixes {
                    let name = [std::slice::from_ref(prefix), &row.name].concat();
                    let position = *positions.entry(name.clone()).or_insert(rows.len());
                    if position == rows.len() {
                        rows.push((name, Counts::default()));
                    }
                    rows[position].1 += row.counts;
                }
            }
        }
    }
    // A file is in several pairs, and its faults are found in each.
    scored.warnings.sort();
    scored.warnings.dedup();
    scored.rows = Some(DocumentRows { name: name.to_owned(), rows });
    Ok(scored)
}

fn versus([a, b]: [&str; 2]) -> String {
    format!("{}-vs-{}", a.min(b), a.max(b))
}
