//! `tlink convert`.

use crate::tlink;

#[test]
fn an_unknown_format_is_bad_usage() {
    tlink().args(["convert", "notes", "--to", "csv", "-o", "out"]).assert().code(2);
}
