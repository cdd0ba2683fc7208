//! A vocabulary's code as a Coding.

use serde_json::{Value, json};

use crate::elements::string;

pub(crate) const SNOMED: &str = "http://snomed.info/sct";

/// By the names that OMOP and the OBO ontologies give them.
const SYSTEMS: &[(&str, &str)] = &[
    ("ATC", "http://www.whocc.no/atc"),
    ("CPT4", "http://www.ama-assn.org/go/cpt"),
    ("CVX", "http://hl7.org/fhir/sid/cvx"),
    ("dm+d", "https://dmd.nhs.uk"),
    ("HCPCS", "http://www.cms.gov/Medicare/Coding/HCPCSReleaseCodeSets"),
    ("ICD10", "http://hl7.org/fhir/sid/icd-10"),
    ("ICD10CM", "http://hl7.org/fhir/sid/icd-10-cm"),
    ("ICD10PCS", "http://www.cms.gov/Medicare/Coding/ICD10"),
    ("ICD9CM", "http://hl7.org/fhir/sid/icd-9-cm"),
    ("ICD9Proc", "http://hl7.org/fhir/sid/icd-9-cm"),
    ("LOINC", "http://loinc.org"),
    ("NCIt", "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl"),
    ("NDC", "http://hl7.org/fhir/sid/ndc"),
    ("RxNorm", "http://www.nlm.nih.gov/research/umls/rxnorm"),
    ("SNOMED", SNOMED),
    ("UMLS", "http://terminology.hl7.org/CodeSystem/umls"),
];

/// Those whose codes keep their prefix.
const ONTOLOGIES: &[(&str, &str)] = &[
    ("DOID", "http://purl.obolibrary.org/obo/doid.owl"),
    ("HP", "http://human-phenotype-ontology.org"),
    ("MONDO", "http://purl.obolibrary.org/obo/mondo.owl"),
];

/// A CodeableConcept, from a name and perhaps a `VOCABULARY:CODE`. A code of any other vocabulary stays whole, with no system.
pub(crate) fn concept(name: &str, code: Option<&str>) -> Value {
    json!({"coding": [code.map(coding)], "text": string(name)})
}

fn coding(whole: &str) -> Value {
    let (vocabulary, own) = whole.split_once(':').unwrap_or(("", whole));
    let find = |list: &[(&str, &'static str)]| {
        list.iter().find(|known| known.0.eq_ignore_ascii_case(vocabulary)).map(|known| known.1)
    };
    let (system, code) = find(SYSTEMS).map_or_else(|| (find(ONTOLOGIES), whole), |system| (Some(system), own));
    json!({"system": system, "code": Vec::from_iter(string(code).split_whitespace()).join(" ")})
}
