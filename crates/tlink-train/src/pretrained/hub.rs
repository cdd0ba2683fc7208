//! The files of a model on the Hugging Face hub, through the cache that Python's libraries use too.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{self, PathBuf};

use hf_hub::Cache;
use hf_hub::api::sync::{Api, ApiBuilder, ApiError};

use super::{CONFIG, Files, error};
use crate::Result;

pub(super) struct Repository {
    pub name: String,
    pub cache: Cache,
    /// None when offline.
    pub api: Option<Api>,
}

impl Repository {
    pub fn from_env(name: &str) -> Result<Self> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let home = variable("HF_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache/huggingface")));
        let home = home.ok_or_else(|| error(name, "set HF_HOME to a folder for downloaded encoders"))?;
        let folder = variable("HF_HUB_CACHE").map_or_else(|| home.join("hub"), PathBuf::from);
        let cache = Cache::new(path::absolute(folder).map_err(|cause| error(name, cause))?);

        let offline = variable("HF_HUB_OFFLINE")
            .is_some_and(|value| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase()));
        let mut builder = ApiBuilder::from_cache(cache.clone()).with_progress(io::stderr().is_terminal());
        if let Some(endpoint) = variable("HF_ENDPOINT") {
            builder = builder.with_endpoint(endpoint.trim_end_matches('/').into());
        }
        if let Some(token) = variable("HF_TOKEN") {
            builder = builder.with_token(Some(token));
        }
        let api = (!offline).then(|| builder.build()).transpose().map_err(|cause| error(name, cause))?;
        Ok(Self { name: name.into(), cache, api })
    }
}

impl Files for Repository {
    fn first(&self, names: &[&str]) -> Result<Option<PathBuf>> {
        let cached = self.cache.model(self.name.clone());
        if let Some(path) = names.iter().find_map(|name| cached.get(name)) {
            return Ok(Some(path));
        }
        let Some(api) = &self.api else {
            return match cached.get(CONFIG) {
                Some(_) => Ok(None),
                None => Err(error(&self.name, "there is no such folder or cached encoder, and HF_HUB_OFFLINE is set")),
            };
        };
        for &name in names {
            let Err(cause) = api.model(self.name.clone()).download(name) else { return Ok(cached.get(name)) };
            let message = match status(&cause) {
                Some(404) if name != CONFIG => continue,
                Some(status @ (401 | 403 | 404)) if name == CONFIG => {
                    format!(
                        "there is no such folder, and the hub has no such model or keeps it private (status {status})"
                    )
                }
                _ => format!("cannot download {name}: {cause}"),
            };
            return Err(error(&self.name, message));
        }
        Ok(None)
    }
}

fn status(error: &ApiError) -> Option<u16> {
    let ApiError::RequestError(error) = error else { return None };
    if let ureq::Error::Status(status, _) = **error { Some(status) } else { None }
}
