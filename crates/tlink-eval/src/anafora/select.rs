//! The expressions of `--include` and `--exclude`.

/// Stands for anything in an expression, and is the name of the row for all types.
pub(super) const ANY: &str = "*";

/// Decides which types, properties and values take part.
#[derive(Debug)]
pub(super) struct Selection<'a> {
    include: Vec<Vec<&'a str>>,
    exclude: Vec<Vec<&'a str>>,
}

impl<'a> Selection<'a> {
    pub fn new(include: &'a [String], exclude: &'a [String]) -> Self {
        let parse = |expressions: &'a [String]| expressions.iter().map(|e| e.split(':').collect()).collect();
        Self { include: parse(include), exclude: parse(exclude) }
    }

    /// Whether a type, a type and property, or a type, property and value is wanted.
    pub fn takes(&self, path: &[&str]) -> bool {
        (self.include.is_empty() || covers(&self.include, path)) && !self.excludes(path)
    }

    pub fn excludes(&self, path: &[&str]) -> bool {
        covers(&self.exclude, path)
    }

    /// Whether anything about this type could be wanted.
    pub fn concerns(&self, kind: &str) -> bool {
        self.include.is_empty() || self.include.iter().any(|expression| matches(expression[0], kind))
    }
}

fn covers(expressions: &[Vec<&str>], path: &[&str]) -> bool {
    expressions.iter().any(|parts| parts.len() <= path.len() && parts.iter().zip(path).all(|(a, b)| matches(a, b)))
}

fn matches(part: &str, name: &str) -> bool {
    part == ANY || part == name
}
