//! The variables that Python's client reads. No message repeats a value, which may hold a password.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use ureq::Proxy;
use ureq::http::Uri;

const TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

type Variables = Box<dyn Fn(&str) -> Option<String>>;

pub(in crate::pretrained) struct Settings {
    pub variables: Variables,
    /// The wait before the second try. Each later one is twice as long.
    pub pause: Duration,
}

impl Settings {
    pub fn from_env() -> Self {
        Self { variables: Box::new(|name: &str| env::var(name).ok()), pause: Duration::from_secs(1) }
    }

    pub fn cache(&self) -> Result<PathBuf, String> {
        let cache = self.path("HF_HUB_CACHE").or_else(|| Some(self.home()?.join("hub")));
        cache.ok_or_else(|| "set HF_HOME to a folder for downloaded encoders".into())
    }

    pub fn is_offline(&self) -> bool {
        self.get("HF_HUB_OFFLINE").is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "on" | "true" | "yes"))
    }

    pub fn endpoint(&self) -> Result<Uri, String> {
        let endpoint = self.get("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let endpoint = endpoint.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        endpoint.ok_or_else(|| "HF_ENDPOINT must be an address that starts with https:// or http://".into())
    }

    pub fn token(&self) -> Result<Option<String>, String> {
        let saved =
            || fs::read_to_string(self.path("HF_TOKEN_PATH").or_else(|| Some(self.home()?.join("token")))?).ok();
        let token = self.get("HF_TOKEN").or_else(saved).unwrap_or_default();
        let token = token.trim_start_matches('\u{feff}').trim();
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("HF_TOKEN, or the file `token` in HF_HOME, holds something other than a token".into());
        }
        Ok((!token.is_empty()).then(|| token.to_owned()))
    }

    pub fn timeout(&self, name: &str) -> Result<Duration, String> {
        let Some(seconds) = self.get(name) else { return Ok(TIMEOUT) };
        match seconds.parse::<f64>().map(Duration::try_from_secs_f64) {
            Ok(Ok(timeout)) if !timeout.is_zero() => Ok(timeout.min(LONGEST_TIMEOUT)),
            _ => Err(format!("{name} must be a number of seconds above 0")),
        }
    }

    /// As curl and Python choose it. ureq's own choice ignores the scheme, and the hosts under a domain in `NO_PROXY`.
    pub fn proxy(&self, endpoint: &Uri) -> Result<Option<Proxy>, String> {
        let either_case = |name: &str| self.get(&name.to_lowercase()).or_else(|| self.get(name));
        let own = if endpoint.scheme_str() == Some("https") { "HTTPS_PROXY" } else { "HTTP_PROXY" };
        let Some((name, address)) = [own, "ALL_PROXY"].into_iter().find_map(|name| Some((name, either_case(name)?)))
        else {
            return Ok(None);
        };
        let invalid = |_: ureq::Error| format!("{name} is not the address of a proxy");
        let given = Proxy::new(&address).map_err(invalid)?;
        let mut proxy = Proxy::builder(given.protocol()).host(given.host()).port(given.port());
        if let Some(user) = given.username() {
            proxy = proxy.username(user).password(given.password().unwrap_or_default());
        }
        let exceptions = either_case("NO_PROXY").unwrap_or_default();
        for entry in exceptions.split([',', ' ']).filter(|entry| !entry.is_empty()) {
            let host = match entry.split_once(':') {
                Some((host, port)) if port.parse::<u16>().is_ok() => host,
                _ => entry,
            };
            let domain = host.trim_start_matches("*.").trim_start_matches('.');
            proxy = proxy.no_proxy(domain).no_proxy(&format!(".{domain}"));
        }
        proxy.build().map(Some).map_err(invalid)
    }

    fn home(&self) -> Option<PathBuf> {
        let caches = || self.path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        self.path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")))
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        let path = PathBuf::from(self.get(name)?);
        match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => Some(home.join(rest)),
            _ => Some(path),
        }
    }

    fn get(&self, name: &str) -> Option<String> {
        (self.variables)(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }
}
