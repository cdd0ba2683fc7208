//! A folder in which a test runs the commands that annotate notes.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;

/// A word of the notes, which no message may have.
pub const SECRET: &str = "Quillfeather";
/// The flags for work by rules alone, whose results do not change when the model does.
pub const RULES: &str = "--no-model --terms terms.csv";

/// It starts with `terms.csv`.
pub struct Ward(TempDir);

pub struct Printed {
    pub out: String,
    pub log: String,
}

impl Ward {
    pub fn new() -> Self {
        let ward = Self(TempDir::new().unwrap());
        ward.write("terms.csv", "concept,term\nfever,fever\nfever,pyrexia\ncough,cough\nwarfarin,warfarin\n");
        ward
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The bytes of a file, or of each file below a folder.
    pub fn bytes(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let (root, is_file) = (self.path(name), |path: &PathBuf| path.is_file());
        let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()).filter(is_file);
        files.map(|path| (path.strip_prefix(&root).unwrap().into(), fs::read(&path).unwrap())).collect()
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> Printed {
        self.pipe("", arguments, code)
    }

    /// Runs with this on standard input, and expects `code` and no [`SECRET`] on standard error.
    #[track_caller]
    pub fn pipe(&self, input: impl Into<Vec<u8>>, arguments: &str, code: i32) -> Printed {
        let mut command = assert_cmd::Command::from(self.command(arguments));
        let output = command.write_stdin(input).assert().code(code).get_output().clone();
        let [out, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!log.contains(SECRET), "{log}");
        Printed { out, log }
    }

    /// Starts a run with a pipe for each stream.
    pub fn start(&self, arguments: &str) -> Child {
        self.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tlink"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    /// Copies a file of the repository.
    #[cfg(feature = "english")]
    pub fn copy(&self, from: &str, name: &str) {
        self.write(name, fs::read(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(from)).unwrap());
    }
}

impl Printed {
    pub fn notes(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn ids(&self) -> Vec<String> {
        self.notes().iter().map(|note| note["id"].as_str().unwrap().into()).collect()
    }

    /// These columns of each row of a CSV, joined by spaces.
    #[track_caller]
    pub fn columns(&self, names: &str) -> Vec<String> {
        let rows = csv::Reader::from_reader(self.out.as_bytes()).into_deserialize::<BTreeMap<String, String>>();
        let cells =
            |row: BTreeMap<_, String>| Vec::from_iter(names.split(' ').map(|name| row[name].as_str())).join(" ");
        rows.map(|row| cells(row.unwrap())).collect()
    }
}

/// A line of JSON Lines.
pub fn line(id: &str, patient: &str, date: &str, text: &str) -> String {
    json!({"id": id, "patient": patient, "date": date, "text": format!("{SECRET} was seen. {text}")}).to_string() + "\n"
}

/// The line for one of any number of notes that all differ.
pub fn numbered(number: usize) -> String {
    let text = format!("Cough since {} March. No fever.", 1 + number % 28);
    line(&format!("n{number}"), &format!("p{}", number % 7), "2024-05-10", &text)
}
