//! Which ignored tests can run here. The reason in `#[ignore = "..."]` names the variables that each one needs.

use std::collections::BTreeMap;

use super::{CHROMIUM, DATA, PYTHON};

/// The start of the name of a test that needs a GPU.
pub const GPU: &str = "gpu_";
const VARIABLES: [&str; 3] = [DATA, PYTHON, CHROMIUM];

/// From the output of `cargo test`: the ignored tests that can run, and how many others there are for each reason.
pub fn sort(output: &str, is_set: impl Fn(&str) -> bool) -> (Vec<&str>, BTreeMap<&str, usize>) {
    let (mut runnable, mut skipped) = (Vec::new(), BTreeMap::new());
    for (name, reason) in output.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... ignored")) {
        // A doctest's name has spaces, and it is ignored because it is not meant to run.
        if name.contains(' ') {
            continue;
        }
        let reason = match reason.trim_start_matches(", ") {
            _ if name.rsplit("::").next().is_some_and(|name| name.starts_with(GPU)) => "needs --cuda and a GPU",
            reason if VARIABLES.iter().any(|variable| reason.contains(variable)) => reason,
            _ => "needs TLINK_DATA",
        };
        let needed = Vec::from_iter(VARIABLES.into_iter().filter(|variable| reason.contains(variable)));
        if !needed.is_empty() && needed.into_iter().all(&is_set) {
            runnable.push(name);
        } else {
            *skipped.entry(reason).or_default() += 1;
        }
    }
    (runnable, skipped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_runs_when_all_that_it_needs_is_set() {
        let output = "\
test plain ... ok
test corpora::data ... ignored, needs TLINK_DATA
test python ... ignored, needs TLINK_PYTHON
test both ... ignored, needs TLINK_DATA and TLINK_PYTHON
test page ... ignored, needs TLINK_CHROMIUM
test slow ... ignored
test lstm::gpu_agrees ... ignored, needs a GPU
test src/lib.rs - (line 3) ... ignored
test result: ok. 1 passed; 0 failed; 7 ignored";
        assert_eq!(sort(output, |_| false).0, [""; 0]);
        assert_eq!(sort(output, |variable| variable == DATA).0, ["corpora::data", "slow"]);
        assert_eq!(sort(output, |variable| variable == PYTHON).0, ["python"]);
        assert_eq!(sort(output, |variable| variable == CHROMIUM).0, ["page"]);
        let everything =
            (vec!["corpora::data", "python", "both", "page", "slow"], [("needs --cuda and a GPU", 1)].into());
        assert_eq!(sort(output, |_| true), everything);
    }
}
