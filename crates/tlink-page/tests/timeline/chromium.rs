//! Drives a headless Chromium with real clicks and keys, by its DevTools protocol over a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --remote-debugging-pipe";

pub struct Tab {
    browser: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    events: Vec<Value>,
    _folder: TempDir,
}

impl Tab {
    /// Saves a page as a file, and opens it.
    pub fn open(page: &str) -> Self {
        let path = env::var_os("TLINK_CHROMIUM").expect("TLINK_CHROMIUM is the path of Chromium");
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("page.html");
        fs::write(&file, page).unwrap();
        let is_root = file.metadata().unwrap().uid() == 0;
        // Chromium wants the pipes as descriptors 3 and 4, which a shell can arrange without unsafe code.
        let mut browser = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#])
            .arg(path)
            .args(FLAGS.split(' '))
            // It will not start as root with its sandbox.
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(browser.stdout.take().unwrap());
        let mut tab = Self { browser, replies, session: None, calls: 0, events: Vec::new(), _folder: folder };
        let target = tab.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = tab.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        tab.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            tab.call(&format!("{domain}.enable"), json!({}));
        }
        tab.resize(1400, 850);
        tab.events.clear();
        tab.call("Page.navigate", json!({"url": format!("file://{}", file.display())}));
        tab.wait_for_load();
        tab
    }

    /// Loads the page again, and waits for it.
    pub fn reload(&mut self) {
        self.events.clear();
        self.call("Page.reload", json!({}));
        self.wait_for_load();
    }

    fn wait_for_load(&mut self) {
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            let event = self.receive();
            self.events.push(event);
        }
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// The value of a JavaScript expression, once the page has drawn itself.
    pub fn value(&mut self, expression: &str) -> Value {
        let expression = format!("new Promise(requestAnimationFrame).then(() => ({expression}))");
        let request = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text of each visible element that the selector matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.value(&format!("{}.map(found => found.textContent)", visible(selector)))).unwrap()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).concat()
    }

    /// Clicks the first visible element that the selector matches and that holds the words.
    pub fn click(&mut self, selector: &str, words: &str) {
        let element = format!("{}.find(found => found.textContent.includes({}))", visible(selector), json!(words));
        let area = self
            .value(&format!("{element}.scrollIntoView({{block: 'nearest'}}), {element}.getClientRects()[0].toJSON()"));
        let [x, y] = [("x", "width"), ("y", "height")]
            .map(|(start, size)| area[start].as_f64().unwrap() + area[size].as_f64().unwrap() / 2.0);
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    /// Presses keys, named as in JavaScript and parted by spaces.
    pub fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            // The browser's own controls go by these codes.
            let (code, text) = match key {
                "Tab" => (9, ""),
                "Enter" => (13, "\r"),
                "End" => (35, ""),
                "Home" => (36, ""),
                "ArrowRight" => (39, ""),
                _ => (0, if key.len() == 1 { key } else { "" }),
            };
            for kind in ["keyDown", "keyUp"] {
                self.call(
                    "Input.dispatchKeyEvent",
                    json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code}),
                );
            }
        }
    }

    /// Asserts that nothing threw, broke the content security policy, or was requested besides the file.
    pub fn assert_quiet(&self) {
        let named = |method: &'static str| self.events.iter().filter(move |event| event["method"] == method);
        let complaints = Vec::from_iter(named("Runtime.exceptionThrown").chain(named("Log.entryAdded")));
        assert!(complaints.is_empty(), "{complaints:#?}");
        // The browser's own icon for a date field is a `data:` address.
        let urls = named("Network.requestWillBeSent").filter_map(|event| event["params"]["request"]["url"].as_str());
        assert_eq!(urls.filter(|url| !url.starts_with("data:")).count(), 1);
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.browser.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "Chromium stopped, or TLINK_CHROMIUM is not its path");
        serde_json::from_slice(&bytes).unwrap()
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        // Waiting closes the pipe, at which Chromium shuts down with all of its processes.
        self.browser.wait().ok();
    }
}

fn visible(selector: &str) -> String {
    format!("[...document.querySelectorAll({})].filter(found => found.checkVisibility())", json!(selector))
}
