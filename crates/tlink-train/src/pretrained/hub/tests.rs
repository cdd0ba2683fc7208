use std::time::Duration;

use tempfile::TempDir;
use ureq::http::Uri;

use super::client::TRIES;
use super::mock::{Mock, Reply, Request};
use super::*;
use crate::pretrained::tests::{OLD_PICKLE, tiny};
use crate::pretrained::{PICKLE, SAFETENSORS, VOCABULARY, write_tiny_encoder};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// A user with an empty `HF_HOME`, whose `HF_ENDPOINT` is a mock.
struct User {
    home: TempDir,
    hub: Mock,
}

impl User {
    /// `answer` gets each request, with a plain mirror's reply for the tiny encoder.
    fn new(mut answer: impl FnMut(&Request, Reply) -> Reply + Send + 'static) -> Self {
        let encoder = tiny();
        let hub = Mock::start(move |request| answer(request, Reply::file(encoder.path(), request)));
        Self { home: TempDir::new().unwrap(), hub }
    }

    fn settings(&self, more: &[(&str, &str)]) -> Settings {
        let mut variables = std::collections::HashMap::from([
            ("HF_HOME".to_owned(), self.home.path().display().to_string()),
            ("HF_ENDPOINT".to_owned(), self.hub.address() + "/"),
        ]);
        variables.extend(more.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        Settings { variables: Box::new(move |name: &str| variables.get(name).cloned()), pause: Duration::ZERO }
    }

    fn open(&self, more: &[(&str, &str)]) -> Result<Pretrained> {
        open("ward/bert", &self.settings(more), &Device::Cpu)
    }

    fn fails(&self, more: &[(&str, &str)], expected: &str) -> String {
        let message = self.open(more).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        message
    }

    fn cached(&self, path: &str) -> PathBuf {
        self.home.path().join("hub/models--ward--bert").join(path)
    }

    fn gets(&self, file: &str) -> Vec<Request> {
        self.hub.requests().into_iter().filter(|request| request.gets(file)).collect()
    }

    fn has_the_weights(&self) -> bool {
        let cached = fs::read(self.cached("snapshots/unversioned").join(SAFETENSORS)).unwrap();
        cached == fs::read(tiny().path().join(SAFETENSORS)).unwrap()
    }
}

#[test]
fn downloads_once_to_where_python_looks() {
    let user = User::new(|request, reply| if request.is("HEAD") { reply.with("x-repo-commit", COMMIT) } else { reply });
    user.open(&[]).unwrap();
    assert_eq!(user.gets(SAFETENSORS)[0].target(), "/ward/bert/resolve/main/model.safetensors");
    assert_eq!(fs::read_to_string(user.cached("refs/main")).unwrap(), COMMIT);
    assert!(is_whole(&user.cached("snapshots").join(COMMIT)));
    user.open(&[]).unwrap();
    assert!(user.hub.requests().is_empty());
}

#[test]
fn a_mirror_need_not_name_a_commit_or_answer_head() {
    for user in [
        User::new(|_, reply| reply),
        User::new(|_, reply| reply.with("x-repo-commit", "../main")),
        User::new(|request, reply| if request.is("HEAD") { Reply::new(501, b"") } else { reply }),
    ] {
        user.open(&[]).unwrap();
        assert_eq!(user.gets(SAFETENSORS).len(), 1);
        assert!(user.has_the_weights() && !user.cached("refs").exists());
        user.open(&[]).unwrap();
        assert!(user.hub.requests().is_empty());
    }
}

#[cfg(unix)]
#[test]
fn pythons_copy_is_used_and_only_what_it_lacks_is_fetched() {
    let user = User::new(|_, reply| reply.with("x-repo-commit", COMMIT));
    let snapshot = user.cached("snapshots").join(COMMIT);
    write_tiny_encoder(&user.cached("blobs"), &["fever"]).unwrap();
    for folder in [&snapshot, &user.cached("refs")] {
        fs::create_dir_all(folder).unwrap();
    }
    fs::write(user.cached("refs/main"), COMMIT).unwrap();
    for name in [CONFIG, VOCABULARY, SAFETENSORS] {
        std::os::unix::fs::symlink(Path::new("../../blobs").join(name), snapshot.join(name)).unwrap();
    }
    user.open(&[]).unwrap();
    user.open(&[("HF_HUB_OFFLINE", "1")]).unwrap();
    fs::remove_file(user.cached("blobs").join(VOCABULARY)).unwrap();
    user.fails(&[("HF_HUB_OFFLINE", "True")], "HF_HUB_OFFLINE is set");
    assert!(user.hub.requests().is_empty());
    user.open(&[]).unwrap();
    assert!(user.gets(SAFETENSORS).is_empty());
}

#[test]
fn the_cache_and_the_token_are_where_the_variables_say() {
    let (user, cache) = (User::new(|_, reply| reply), TempDir::new().unwrap());
    fs::write(user.home.path().join("token"), "\u{feff}saved\r\n").unwrap();
    user.open(&[("HF_HUB_CACHE", cache.path().to_str().unwrap())]).unwrap();
    assert!(is_whole(&cache.path().join("models--ward--bert/snapshots/unversioned")));
    assert_eq!(user.gets(CONFIG)[0].header("authorization"), Some("Bearer saved"));
    user.open(&[("HF_TOKEN", "given")]).unwrap();
    assert_eq!(user.gets(CONFIG)[0].header("authorization"), Some("Bearer given"));
    let settings = user.settings(&[("HF_HOME", ""), ("XDG_CACHE_HOME", "caches")]);
    assert_eq!(settings.cache().unwrap(), Path::new("caches/huggingface/hub"));
}

#[test]
fn a_bad_variable_is_named_and_not_repeated() {
    let user = User::new(|_, reply| reply);
    for name in ["HF_ENDPOINT", "HF_TOKEN", "HTTP_PROXY", "HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"] {
        assert!(!user.fails(&[(name, "my secret")], name).contains("secret"));
    }
    assert!(user.hub.requests().is_empty());
}

/// The mock is its own proxy, which lets it answer to two hosts' names.
#[test]
fn the_token_follows_a_redirect_only_to_the_same_host() {
    let user = User::new(|request, reply| {
        let (host, file) = (request.header("host").unwrap(), request.file());
        let location = match request.target().rsplit('/').nth(1).unwrap() {
            "main" => format!("/moved/{file}"),
            "moved" => format!("http://{}/storage/{file}", host.replace("127.0.0.1", "localhost")),
            _ => return reply,
        };
        Reply::new(307, b"").with("location", &location)
    });
    user.open(&[("HF_TOKEN", "given"), ("http_proxy", &user.hub.address())]).unwrap();
    let requests = user.gets(SAFETENSORS);
    let tokens = Vec::from_iter(requests.iter().map(|request| request.header("authorization")));
    assert_eq!(tokens, [Some("Bearer given"), Some("Bearer given"), None]);
}

#[test]
fn a_proxy_is_used_unless_the_host_is_excepted() {
    let (user, proxy) = (User::new(|_, reply| reply), Mock::start(|_| Reply::new(403, b"")));
    let (address, secure) =
        (proxy.address().replace("//", "//ann:p%40ss@"), user.hub.address().replace("http", "https"));
    let variables = [("HF_ENDPOINT", &*secure), ("HTTPS_PROXY", &*address), ("HF_TOKEN", "given")];
    let message = user.fails(&variables, "the proxy refused the connection");
    assert!(message.contains("403") && !message.contains("ann:"), "{message}");
    let requests = proxy.requests();
    assert!(requests.len() == 1 && requests[0].is("CONNECT") && requests[0].header("authorization").is_none());
    assert_eq!(requests[0].header("proxy-authorization"), Some("Basic YW5uOnBAc3M="));

    user.fails(&[("HTTP_PROXY", &address)], "a proxy, firewall or mirror refused");
    assert!(user.hub.requests().is_empty() && !proxy.requests().is_empty());
    user.open(&[("HTTP_PROXY", &address), ("NO_PROXY", "ward.test, 127.0.0.1")]).unwrap();
    assert!(proxy.requests().is_empty());
}

#[test]
fn no_proxy_covers_a_domain_and_the_hosts_under_it() {
    let user = User::new(|_, reply| reply);
    let is_direct = |exceptions: &str, endpoint: &'static str| {
        let settings = user.settings(&[("ALL_PROXY", &user.hub.address()), ("no_proxy", exceptions)]);
        let endpoint = Uri::from_static(endpoint);
        settings.proxy(&endpoint).unwrap().unwrap().is_no_proxy(&endpoint)
    };
    for exceptions in ["ward.test", ".ward.test", "*.ward.test", "a.test, WARD.test:443"] {
        assert!(is_direct(exceptions, "https://ward.test") && is_direct(exceptions, "https://hub.ward.test"));
        assert!(!is_direct(exceptions, "https://steward.test"));
    }
    assert!(is_direct("*", "https://ward.test") && !is_direct("", "https://ward.test"));
}

#[test]
fn each_refusal_is_told_from_the_others_and_not_tried_again() {
    for (status, name, value, expected) in [
        (401, "x-error-code", "RepoNotFound", "no such model"),
        (404, "server", "mirror", "no such model"),
        (404, "x-error-code", "EntryNotFound", "the encoder has no config.json"),
        (401, "x-error-code", "GatedRepo", "the model is gated"),
        (403, "x-error-code", "GatedRepo", "the model is gated"),
        (401, "x-error-message", "Invalid credentials", "the token is not valid"),
        (403, "x-error-message", "Not with this token", "the hub denies access"),
        (403, "server", "proxy", "a proxy, firewall or mirror refused"),
        (407, "server", "proxy", "the proxy wants a user name"),
        (200, "content-type", "text/html; charset=utf-8", "a web page came in its place"),
    ] {
        let user = User::new(move |_, _| Reply::new(status, b"<html>").with(name, value));
        user.fails(&[], expected);
        assert_eq!(user.gets(CONFIG).len(), 1);
        assert_eq!(fs::read_dir(user.home.path().join("hub")).unwrap().count(), 0);
    }
}

#[test]
fn a_busy_server_is_tried_again_but_not_for_ever() {
    let mut statuses = [429, 503].into_iter();
    let user = User::new(move |_, reply| statuses.next().map_or(reply, |status| Reply::new(status, b"")));
    user.open(&[]).unwrap();
    let user = User::new(|_, _| Reply::new(502, b""));
    user.fails(&[], "busy or down (status 502), in 5 tries");
    assert_eq!(user.hub.requests().len(), TRIES as usize);
}

#[test]
fn a_broken_download_goes_on_or_starts_again() {
    type Answer = fn(Reply) -> Reply;
    fn part(reply: &Reply, from: usize, to: usize) -> Reply {
        let range = format!("bytes {from}-{}/{}", to - 1, reply.body.len());
        Reply::new(206, &reply.body[from..to]).with("content-range", &range)
    }
    let servers: [(Answer, usize); 5] = [
        (|reply| part(&reply, 1000, reply.body.len()), 2),
        (|reply| reply, 2),
        (|_| Reply::new(416, b""), 3),
        (|reply| part(&reply, 500, reply.body.len()), 3),
        (|reply| part(&reply, 1000, 2000), 4),
    ];
    for (to_a_range, tries) in servers {
        let mut is_first = true;
        let user = User::new(move |request, reply| {
            if request.gets(SAFETENSORS) && std::mem::take(&mut is_first) {
                return reply.with("etag", "\"one\"").cut(1000);
            }
            if request.header("range").is_some() { to_a_range(reply) } else { reply }
        });
        user.open(&[]).unwrap();
        let requests = user.gets(SAFETENSORS);
        assert_eq!(requests.len(), tries);
        assert_eq!(
            (requests[1].header("range"), requests[1].header("if-range")),
            (Some("bytes=1000-"), Some("\"one\""))
        );
        assert!(user.has_the_weights());
    }
}

#[test]
fn a_silent_server_is_given_up_and_leaves_no_file() {
    let user = User::new(|request, mut reply| {
        reply.stalls = request.is("GET");
        reply.cut(10)
    });
    user.fails(&[("HF_HUB_DOWNLOAD_TIMEOUT", "0.005")], "did not answer in time");
    assert_eq!(fs::read_dir(user.home.path().join("hub")).unwrap().count(), 0);
}

#[test]
fn an_old_pickle_is_refused_at_its_first_bytes() {
    let user = User::new(|request, reply| match request.file() {
        SAFETENSORS => Reply::new(404, b""),
        PICKLE => Reply::new(200, &OLD_PICKLE.repeat(1000)).cut(OLD_PICKLE.len()),
        _ => reply,
    });
    let message = user.fails(&[], "\n  hf download ward/bert config.json ");
    assert!(message.contains("--local-dir bert\n  cd bert\n  python -c "), "{message}");
    assert_eq!(user.gets(PICKLE).len(), 1);

    fs::write(user.cached("snapshots/unversioned").join(PICKLE), OLD_PICKLE).unwrap();
    assert_eq!(user.fails(&[], PICKLE), message);
    assert!(user.hub.requests().is_empty());
}
