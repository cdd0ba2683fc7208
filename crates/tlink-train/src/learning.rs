//! The stages that learn from the annotations, and how their documents are divided.

use std::collections::HashSet;
use std::path::Path;

use tlink_document::Document;
use tlink_model::Parameters;

use crate::checkpoint::{Checkpoint, Fingerprint};
use crate::learner::Learner;
use crate::material::Material;
use crate::passages::Passages;
use crate::relations::{Candidates, Relations, negative_share};
use crate::schedule::Plan;
use crate::skip_gram::Corpus;
use crate::stage::{History, Objective, Observer, Selection, Stage};
use crate::validation::Validator;
use crate::{Record, Result, StageName, splits};

/// What those stages have in common.
pub(crate) struct Learning<'a> {
    pub material: &'a Material,
    pub documents: &'a [Document],
    pub plan: Plan,
    pub skip_gram: Option<(&'a Corpus, &'a Parameters)>,
    /// The folder, and all that the stages depend on besides their starting weights.
    pub checkpoints: Option<(&'a Path, Fingerprint)>,
}

impl Learning<'_> {
    /// Leaves the trained weights in the network. Also says whether the validation documents were trained on.
    pub fn run(mut self, dev: &[Document], observe: &mut Observer) -> Result<(Record, bool)> {
        let has_links = Vec::from_iter(self.material.classes.iter().map(|all| all.iter().any(|&class| class > 0)));
        let (all, seed) = (Vec::from_iter(0..has_links.len()), self.material.features.recipe().seed);
        let mut patients = splits::patients(self.documents);
        if !dev.is_empty() || patients == all || self.was_split_by_note()? {
            patients.clone_from(&all);
        } else {
            self.checkpoints = self.checkpoints.map(|(folder, inputs)| (folder, inputs.json(&patients)));
        }
        let linked_patients = HashSet::<_>::from_iter(all.iter().filter(|&&i| has_links[i]).map(|&i| patients[i]));
        let folds = self.plan.folds.min(linked_patients.len());
        if dev.is_empty() && folds > 1 {
            return Ok((self.cross_validate(&patients, folds, observe)?, false));
        }
        // Validation scores links, so only the documents that teach them are held out.
        let linked = Vec::from_iter(all.iter().copied().filter(|&i| self.teaches_links(i)));
        let wanted = if dev.is_empty() { self.plan.held_out } else { 0 };
        let held = splits::hold_out_patients(
            &splits::numbered(linked.iter().map(|&i| patients[i])),
            &Vec::from_iter(linked.iter().map(|&i| has_links[i])),
            wanted,
            seed,
        );
        let (held, training): (Vec<usize>, Vec<usize>) =
            all.iter().partition(|i| linked.binary_search(i).is_ok_and(|at| held[at]));
        let on_training = held.is_empty() && dev.is_empty();
        let own = if on_training { &linked } else { &held };
        let validator = Validator::new(&self.material.features, own.iter().map(|&i| &self.documents[i]).chain(dev));
        let History { epochs, best_epoch, .. } =
            self.stage(StageName::Relations, self.plan, &training, Some(&validator), observe)?;
        let refit_epochs = if held.is_empty() { 0 } else { (self.plan.refit * best_epoch as f64).round() as usize };
        if refit_epochs > 0 {
            self.stage(StageName::Refitting, self.plan.refitting(refit_epochs), &all, None, observe)?;
        }
        let (training_documents, validation_documents) = (training.len(), validator.len());
        let record =
            Record { training_documents, validation_documents, epochs, best_epoch, refit_epochs, ..Record::default() };
        Ok((record, on_training))
    }

    /// Whether there is a checkpoint whose name leaves out the patients. Its run was split by note, and must go on so,
    /// or it would validate on notes that it has learned.
    fn was_split_by_note(&self) -> Result<bool> {
        let Some((folder, inputs)) = &self.checkpoints else { return Ok(false) };
        let inputs = inputs.clone().parameters(&Learner::new(self.trained())?.parameters)?;
        let exists = |stage| Checkpoint::new(folder, stage, inputs.clone()).map(|checkpoint| checkpoint.0.exists());
        Ok(exists(StageName::Relations)? || exists(StageName::Fold(1))?)
    }

    /// Trains without each fold in turn, to score it, and then on everything.
    fn cross_validate(&self, patients: &[usize], folds: usize, observe: &mut Observer) -> Result<Record> {
        let (Material { features, network, .. }, count) = (self.material, self.documents.len());
        let assigned = splits::by_patient(patients, |count| splits::folds(count, folds, features.recipe().seed));
        let (plan, all) = (self.plan.lasting(self.plan.max_epochs), Vec::from_iter(0..count));
        let start = self.trained().map(Parameters::duplicate).collect::<Result<Vec<_>, _>>()?;
        let mut counts = Vec::new();
        for fold in 0..folds {
            let (held, training): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&i| assigned[i] == fold);
            self.stage(StageName::Fold(fold + 1), plan, &training, None, observe)?;
            let validator =
                Validator::new(features, held.iter().filter(|&&i| self.teaches_links(i)).map(|&i| &self.documents[i]));
            counts.extend(validator.counts(network.parameters())?);
            self.trained().zip(&start).try_for_each(|(trained, start)| trained.assign(start))?;
        }
        let History { mut epochs, best_epoch, .. } = self.stage(StageName::Relations, plan, &all, None, observe)?;
        epochs[best_epoch - 1].validation = Some(Validator::new(features, []).choose(&counts));
        Ok(Record {
            training_documents: count,
            validation_documents: count,
            folds,
            epochs,
            best_epoch,
            ..Record::default()
        })
    }

    fn teaches_links(&self, document: usize) -> bool {
        self.material.teaching[document].has(tlink_pipeline::recipe::Corpus::LINKS)
    }

    fn trained(&self) -> impl Iterator<Item = &Parameters> {
        [self.material.network.parameters()].into_iter().chain(self.skip_gram.map(|parts| parts.1))
    }

    /// Trains on these documents, and leaves the best epoch's weights in the network.
    fn stage(
        &self,
        name: StageName,
        plan: Plan,
        documents: &[usize],
        validator: Option<&Validator>,
        observe: &mut Observer,
    ) -> Result<History> {
        let Material { features, network, prepared, classes, .. } = self.material;
        let mut run = |objective: &dyn Objective| {
            let learner = Learner::new(self.trained())?;
            let checkpoint = self
                .checkpoints
                .as_ref()
                .map(|(folder, inputs)| Checkpoint::new(folder, name, inputs.clone().parameters(&learner.parameters)?));
            let (seed, checkpoint) = (features.recipe().seed, checkpoint.transpose()?);
            let selection = Some(Selection::new(network.parameters(), validator, &plan)?);
            Stage { name, seed, plan, objective, learner, selection, checkpoint }.run(observe)
        };
        if features.recipe().reads_passages() {
            return run(&Passages::new(features, network, self.material.answered(documents), self.skip_gram));
        }
        let classes: Vec<u32> = documents.iter().flat_map(|&i| &classes[i]).copied().collect();
        run(&Relations {
            network,
            examples: &Candidates::new(features, documents.iter().map(|&i| &prepared[i]).collect()),
            classes: &classes,
            negative_share: negative_share(&classes, plan.negatives),
            fixed_words: features.recipe().input.fixed_words,
            skip_gram: self.skip_gram,
        })
    }
}
