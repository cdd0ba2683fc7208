//! Recipes from their names, from files, and from `KEY=VALUE` settings.

use std::fs;
use std::path::Path;

use toml::{Table, Value};

use super::{Recipe, stored};
use crate::{Error, Result};

macro_rules! built_in {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../recipes/", $name, ".toml")))),*] };
}

const BUILT_IN: &[(&str, &str)] = &built_in![
    "rc-random",
    "rc-sg-init",
    "rc-sg-fixed",
    "rc-sg",
    "rc-sglr",
    "labda",
    "labda-no-position",
    "labda-plus",
    "relations",
    "one-pass",
    "transformer",
    "end-to-end",
    "distilled"
];

/// Longer than any honest chain of `extends`, so reaching it means a loop.
const MAX_DEPTH: usize = 16;
const MAX_BYTES: u64 = 1 << 20;

impl Recipe {
    /// The names of the built-in recipes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// A built-in recipe by its name, or a TOML file by its path.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let source = name_or_path.as_ref();
        Self::from_table(read(source, Path::new(""), 0)?, &source.display().to_string())
    }

    /// Changes one value, given as `KEY=VALUE` with a dotted key, such as `skip_gram.weight=1`.
    pub fn set(&mut self, setting: &str) -> Result<()> {
        self.set_all(&[setting])
    }

    /// Changes several values. They are checked together, so their order does not matter.
    pub fn set_all(&mut self, settings: &[impl AsRef<str>]) -> Result<()> {
        let mut whole = Value::try_from(&*self).map_err(|error| Error::recipe(&self.name, error))?;
        let mut places = Vec::new();
        for setting in settings.iter().map(AsRef::as_ref) {
            let place = format!("setting `{setting}`");
            let (key, value) = setting.split_once('=').ok_or_else(|| Error::recipe(&place, "expected KEY=VALUE"))?;
            // A shell strips the quotes that TOML wants around a word.
            let value = value.trim().parse().unwrap_or_else(|_| Value::from(value.trim()));
            let nested =
                key.trim().rsplit('.').fold(value, |value, key| Value::Table(Table::from_iter([(key.into(), value)])));
            nested.clone().try_into::<Self>().map_err(|error| Error::recipe(&place, explain(error.message())))?;
            merge(&mut whole, nested);
            places.push(place);
        }
        *self = Self::from_table(whole, &places.join(", "))?;
        Ok(())
    }

    /// The whole recipe as a file that [`load`](Self::load) reads.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self).map_err(|error| Error::recipe(&self.name, error))
    }

    /// A recipe that [`to_toml`](Self::to_toml) wrote.
    pub(crate) fn from_toml(text: &str, place: &Path) -> Result<Self> {
        let mut table: Table = text.parse().map_err(|error| Error::recipe(place.display(), error))?;
        stored::migrate(&mut table);
        Self::from_table(Value::Table(table), &place.display().to_string())
    }

    fn from_table(table: Value, place: &str) -> Result<Self> {
        let recipe: Self = table.try_into().map_err(|error| Error::recipe(place, explain(error.message())))?;
        recipe.check().map_err(|error| match error {
            Error::Recipe { message, .. } => Error::recipe(place, message),
            other => other,
        })?;
        Ok(recipe)
    }
}

/// The keys of a recipe, over those of the one that it extends.
fn read(source: &Path, folder: &Path, depth: usize) -> Result<Value> {
    if depth > MAX_DEPTH {
        return Err(Error::recipe(source.display(), "`extends` goes round in a loop"));
    }
    let (path, text) = match BUILT_IN.iter().find(|(name, _)| source.as_os_str().eq_ignore_ascii_case(name)) {
        Some((name, text)) => (name.into(), (*text).to_owned()),
        None => (folder.join(source), read_file(&folder.join(source))?),
    };
    let folder = path.parent().unwrap_or(folder);
    let located = |error: toml::de::Error| {
        let line =
            1 + text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count();
        Error::recipe(format!("{}:{line}", path.display()), explain(error.message()))
    };
    let mut spanned = toml::de::DeTable::parse(&text).map_err(located)?;
    spanned.get_mut().remove("extends");
    // Every key has a default, so each file can be checked alone, while its lines are known.
    let own: Recipe = serde::Deserialize::deserialize(toml::de::Deserializer::from(spanned)).map_err(located)?;

    let mut table: Table = text.parse().map_err(located)?;
    if table.is_empty() {
        return Err(Error::recipe(path.display(), "the recipe is empty"));
    }
    if stored::is_stored(&table) {
        stored::migrate(&mut table);
    }
    let mut whole = match table.remove("extends") {
        Some(Value::String(base)) => read(Path::new(&base), folder, depth + 1)?,
        Some(_) => return Err(Error::recipe(path.display(), "`extends` must be a recipe's name or path")),
        None => Value::Table(Table::new()),
    };
    table.entry("name").or_insert_with(|| path.file_stem().unwrap_or_default().to_string_lossy().as_ref().into());
    if !own.input.vectors.as_os_str().is_empty() {
        table["input"]["vectors"] = folder.join(&own.input.vectors).to_string_lossy().as_ref().into();
    }
    // A name on the hub is not a path, so only a folder that is there counts as one.
    for (section, model) in [("encoder", &own.encoder.model), ("teachers", &own.teachers.model)] {
        let encoder = folder.join(model);
        if !model.is_empty() && !folder.as_os_str().is_empty() && encoder.is_dir() {
            table[section]["model"] = encoder.to_string_lossy().as_ref().into();
        }
    }
    merge(&mut whole, Value::Table(table));
    Ok(whole)
}

fn read_file(path: &Path) -> Result<String> {
    match fs::metadata(path) {
        Ok(file) if file.len() > MAX_BYTES => Err(Error::recipe(path.display(), "a recipe is at most 1 MB")),
        Err(_) if path.extension().is_none() => {
            let names: Vec<_> = Recipe::names().collect();
            let guess = suggest(&path.to_string_lossy(), &names);
            let message = format!("there is no such file or built-in recipe{guess} (built in: {})", names.join(", "));
            Err(Error::recipe(path.display(), message))
        }
        _ => fs::read_to_string(path).map_err(Error::file(path)),
    }
}

fn merge(base: &mut Value, change: Value) {
    match (base, change) {
        (Value::Table(base), Value::Table(changes)) => {
            for (key, change) in changes {
                merge(base.entry(key).or_insert(Value::Boolean(false)), change);
            }
        }
        (base, change) => *base = change,
    }
}

/// serde says "unknown field `a`, expected one of `b`, `c`".
fn explain(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((found, known)) if message.starts_with("unknown ") => {
            let what = if message.starts_with("unknown field") { "key" } else { "value" };
            format!("unknown {what} `{found}`{} (known here: {})", suggest(found, known), known.join(", "))
        }
        _ => message.to_owned(),
    }
}

fn suggest(found: &str, known: &[&str]) -> String {
    let found = found.to_lowercase();
    let scored = known.iter().map(|name| (strsim::jaro_winkler(&found, name), name));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(likeness, _)| *likeness > 0.8);
    best.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}
