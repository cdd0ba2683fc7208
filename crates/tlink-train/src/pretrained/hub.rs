//! The files of a model on the Hugging Face hub, through the cache that Python's libraries use too.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{self, PathBuf};
use std::{env, process};

use hf_hub::api::sync::{Api, ApiBuilder, ApiError};
use hf_hub::{Cache, Repo};

use super::{CONFIG, Files, error};
use crate::Result;

const COMMIT_HEADER: &str = "x-repo-commit";

pub(super) struct Repository {
    pub name: String,
    pub cache: Cache,
    /// None when offline.
    pub api: Option<Api>,
    pub token: Option<String>,
}

impl Repository {
    pub fn from_env(name: &str) -> Result<Self> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let home = variable("HF_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache/huggingface")));
        let home = home.ok_or_else(|| error(name, "set HF_HOME to a folder for downloaded encoders"))?;
        let folder = variable("HF_HUB_CACHE").map_or_else(|| home.join("hub"), PathBuf::from);
        let cache = Cache::new(path::absolute(folder).map_err(|cause| error(name, cause))?);
        let token = variable("HF_TOKEN").or_else(|| cache.token());

        let offline = variable("HF_HUB_OFFLINE")
            .is_some_and(|value| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase()));
        let mut builder =
            ApiBuilder::from_cache(cache.clone()).with_token(token.clone()).with_progress(io::stderr().is_terminal());
        if let Some(endpoint) = variable("HF_ENDPOINT") {
            builder = builder.with_endpoint(endpoint.trim_end_matches('/').into());
        }
        let api = (!offline).then(|| builder.build()).transpose().map_err(|cause| error(name, cause))?;
        Ok(Self { name: name.into(), cache, api, token })
    }

    fn download(&self, api: &Api, file: &str) -> Result<PathBuf, ApiError> {
        let model = api.model(self.name.clone());
        match model.download(file) {
            Err(ApiError::MissingHeader(_)) => self.download_from_mirror(&model.url(file), file),
            result => result,
        }
    }

    /// Some mirrors name a file's commit only in answer to HEAD, which Python's client sends and `hf-hub` does not.
    fn download_from_mirror(&self, url: &str, file: &str) -> Result<PathBuf, ApiError> {
        let agent = ureq::builder().try_proxy_from_env(true).build();
        let call = |method: &str| {
            let mut request = agent.request(method, url);
            if let Some(token) = &self.token {
                request = request.set("Authorization", &format!("Bearer {token}"));
            }
            request.call().map_err(Box::new)
        };
        let head = call("HEAD")?;
        let commit = head.header(COMMIT_HEADER).ok_or(ApiError::MissingHeader(COMMIT_HEADER))?;
        if !commit.chars().all(|c| c.is_ascii_hexdigit()) {
            return Err(ApiError::InvalidHeader(COMMIT_HEADER));
        }
        let repo = Repo::model(self.name.clone());
        let folder = self.cache.path().join(repo.folder_name()).join("snapshots").join(commit);
        let (path, partial) = (folder.join(file), folder.join(format!("{file}.{}.partial", process::id())));
        let mut body = call("GET")?.into_reader();
        fs::create_dir_all(&folder)?;
        io::copy(&mut body, &mut File::create(&partial)?).inspect_err(|_| drop(fs::remove_file(&partial)))?;
        fs::rename(&partial, &path)?;
        self.cache.repo(repo).create_ref(commit)?;
        Ok(path)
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
            let cause = match self.download(api, name) {
                Ok(path) => return Ok(Some(path)),
                Err(cause) => cause,
            };
            let message = match status(&cause) {
                Some(404) if name != CONFIG => continue,
                Some(status @ (401 | 403 | 404)) if name == CONFIG => {
                    format!("there is no such folder, and the hub has no such public model (status {status})")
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
