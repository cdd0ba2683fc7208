//! The documentation, and the snapshot of each published crate's API, which is read from its pages.
//!
//! rustdoc's JSON would need a nightly compiler and a second run.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use quick_xml::escape::unescape;
use regex::Regex;
use walkdir::WalkDir;

use super::steps::Steps;
use super::workspace::Workspace;

const SNAPSHOTS: &str = "tests/compatibility/api";

/// A section's id, or else a declaration, a re-export, or the header of an `impl` or of one of its members.
static PART: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        r#"<h2 id="(?<section>[^"]*)" class="section-header"#,
        r#"<pre class="rust item-decl">(?<item>.*?)</pre>"#,
        r#"<dt[^>]*><code>(?<export>pub use .*?)</code>"#,
        r#"<h[34] class="code-header">(?<member>.*?)</h[34]>"#,
    ];
    Regex::new(&format!("(?s){}", parts.join("|"))).expect("the pattern is valid")
});
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("<summary.*?</summary>|<[^>]*>|ⓘ").expect("the pattern is valid"));

pub fn check(steps: &mut Steps, workspace: &Workspace) {
    let listings = workspace.target_directory.join("api");
    if document(steps, workspace, &listings).is_some() {
        let mut diff = steps.command("git", &["--no-pager", "diff", "--no-index"]);
        diff.arg(SNAPSHOTS).arg(listings);
        steps.run("the API is as in its snapshots, which --refresh rewrites", diff);
    }
}

pub fn refresh(steps: &mut Steps, workspace: &Workspace) {
    document(steps, workspace, &crate::root().join(SNAPSHOTS));
}

/// Replaces the folder `listings` with one that has a file for each crate.
fn document(steps: &mut Steps, workspace: &Workspace, listings: &Path) -> Option<()> {
    // The features and the profile are clippy's, so the dependencies are checked already.
    let mut doc = steps.cargo(&["doc", "--release", "--workspace", "--lib", "--no-deps", "--keep-going"]);
    doc.env("RUSTDOCFLAGS", "-D warnings");
    steps.run("rustdoc", doc)?;
    steps.check("list the API", || {
        if listings.exists() {
            fs::remove_dir_all(listings)?;
        }
        fs::create_dir_all(listings)?;
        workspace.published().try_for_each(|package| {
            let listing = list_crate(&workspace.target_directory.join("doc").join(package.library()))?;
            ensure!(!listing.is_empty(), "found no item in the pages of {}", package.name);
            Ok(fs::write(listings.join(format!("{}.txt", package.name)), listing)?)
        })
    })
}

fn list_crate(pages: &Path) -> Result<String> {
    let mut listing = String::new();
    for entry in WalkDir::new(pages).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension() == Some("html".as_ref()) {
            let lines = list_page(&fs::read_to_string(&path)?).with_context(|| path.display().to_string())?;
            if !lines.is_empty() {
                let name = path.strip_prefix(pages)?.with_extension("").display().to_string().replace('\\', "/");
                listing += &format!("# {name}\n{}\n\n", lines.join("\n"));
            }
        }
    }
    Ok(listing)
}

/// The item's declaration, and then its members in an order that does not depend on the source's.
fn list_page(html: &str) -> Result<Vec<String>> {
    let (mut declaration, mut members, mut section) = (None, BTreeSet::new(), "");
    for part in PART.captures_iter(html) {
        if let Some(id) = part.name("section") {
            section = id.as_str();
        } else if let Some(item) = part.name("item") {
            // A type alias also shows the type that it stands for.
            declaration.get_or_insert(text(item.as_str())?);
        } else if let Some(member) = part.name("member").or(part.name("export")) {
            let words = Vec::from_iter(text(member.as_str())?.split_whitespace().map(String::from));
            let line = words.join(" ").replace("( ", "(").replace(", )", ")");
            members.extend(is_promised(section, &line).then_some(line));
        }
    }
    Ok(declaration.into_iter().chain(members).collect())
}

/// Leaves out what follows from other lines or from other crates, such as the methods of `Iterator`.
fn is_promised(section: &str, line: &str) -> bool {
    match section {
        "implementations" | "reexports" => true,
        "trait-implementations" | "implementors" | "foreign-impls" => {
            line.starts_with("type ") || (line.starts_with("impl") && !line.contains("StructuralPartialEq"))
        }
        "synthetic-implementations" => line.contains("Send for ") || line.contains("Sync for "),
        _ => false,
    }
}

fn text(html: &str) -> Result<String> {
    let spaced = html.replace(r#"<div class="where">"#, " ").replace("</div>", "\n");
    Ok(unescape(&MARKUP.replace_all(&spaced, ""))?.trim().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Through the real rustdoc, so that a change in its pages cannot empty the snapshots unseen.
    #[test]
    fn the_listing_has_signatures_and_nothing_private() {
        let source = "
            mod private {
                #[derive(Clone)] #[non_exhaustive] pub struct Note { pub id: u8, secret: std::rc::Rc<u8> }
                impl Note {
                    pub fn words<T>(&self, _at: &T) -> Option<u32> where T: Copy { None }
                    fn hidden(&self) {}
                }
                impl Iterator for Note { type Item = u16; fn next(&mut self) -> Option<u16> { None } }
            }
            pub use private::Note;";
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("notes.rs"), source).unwrap();
        assert_cmd::Command::new("rustdoc").arg("notes.rs").current_dir(&folder).assert().success();
        let listing = list_crate(&folder.path().join("doc/notes")).unwrap();
        let expected = "\
# struct.Note
#[non_exhaustive]
pub struct Note {
    pub id: u8,
    /* private fields */
}
impl !Send for Note
impl !Sync for Note
impl Clone for Note
impl Iterator for Note
impl Note
pub fn words<T>(&self, _at: &T) -> Option<u32> where T: Copy,
type Item = u16

";
        assert_eq!(listing, expected);
    }
}
