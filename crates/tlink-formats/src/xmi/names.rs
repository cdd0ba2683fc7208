//! Any type or property name as a UIMA name, and back.
//!
//! A name that UIMA can take stays as it is. Any other starts with `x_`, and has each character that is not an ASCII
//! letter or digit in hexadecimal between underscores. The second value of a property starts with `x2_`, and so on.
//! The role of an argument or a member is always escaped, and starts with `role_`, `role2_` and so on.

/// The features in which we keep the fields of an annotation.
pub(super) const FIELDS: [&str; 9] =
    ["id", "parentsType", "fragments", "trigger", "label", "Governor", "Dependent", "score", "equivalence"];

/// UIMA's own features, and the names that dkpro-cassis cannot make attributes of.
const RESERVED: &str = "sofa begin end type self xmiID get set get_covered_text False None True and as assert async \
    await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or \
    pass raise return try while with yield";

const NAME: &str = "x";
const ROLE: &str = "role";

/// The name of a type, or of the `count`th value of a property, from 1.
pub(super) fn encode(name: &str, count: usize) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.to_ascii_lowercase().starts_with("xml")
        && !RESERVED.split(' ').chain(FIELDS).any(|reserved| reserved == name)
        && [NAME, ROLE].iter().all(|prefix| escaped_part(prefix, name).is_none());
    if is_plain && count == 1 { name.into() } else { escape(NAME, name, count) }
}

/// The name of the `count`th annotation in a role, from 1.
pub(super) fn encode_role(role: &str, count: usize) -> String {
    escape(ROLE, role, count)
}

/// The name that [`encode`] was given. A name that it cannot have made stays as it is.
pub(super) fn decode(name: &str) -> String {
    unescape(NAME, name).unwrap_or_else(|| name.into())
}

/// The role that [`encode_role`] was given, if it made this name.
pub(super) fn decode_role(name: &str) -> Option<String> {
    unescape(ROLE, name)
}

fn escape(prefix: &str, name: &str, count: usize) -> String {
    let prefix = if count == 1 { format!("{prefix}_") } else { format!("{prefix}{count}_") };
    let escape = |c: char| if c.is_ascii_alphanumeric() { c.into() } else { format!("_{:x}_", u32::from(c)) };
    prefix + &name.chars().map(escape).collect::<String>()
}

fn unescape(prefix: &str, name: &str) -> Option<String> {
    let unescape = |(place, part): (usize, &str)| match place % 2 {
        0 => Some(part.to_owned()),
        _ => char::from_u32(u32::from_str_radix(part, 16).ok()?).map(String::from),
    };
    escaped_part(prefix, name)?.split('_').enumerate().map(unescape).collect()
}

fn escaped_part<'a>(prefix: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(prefix)?.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back() {
        assert_eq!(encode("DocTimeRel", 1), "DocTimeRel");
        assert_eq!(encode("Test result", 1), "x_Test_20_result");
        assert_eq!(encode("Part", 2), "x2_Part");
        for name in ["", "_", "a_b", "x_a", "x2_a", "role_a", "x", "1st", "begin", "class", "xmlns", "痛 😀", "a__b c"]
        {
            assert_eq!([1, 2].map(|count| decode(&encode(name, count))), [name, name]);
            assert_eq!(decode_role(&encode_role(name, 2)).as_deref(), Some(name));
            assert_eq!(decode_role(&encode(name, 1)), None);
        }
    }
}
