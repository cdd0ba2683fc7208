//! Any type or property name as a UIMA name, and back.
//!
//! A name that UIMA can take stays as it is. Any other starts with `x_`, and has each character that is not an ASCII
//! letter or digit in hexadecimal between underscores. The second value of a property starts with `x2_`, and so on.

/// The features that UIMA and this crate give meanings to, and the names that dkpro-cassis cannot make attributes of.
const RESERVED: &str = "sofa begin end id fragments label score Governor Dependent type self xmiID get set \
    get_covered_text False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// The name for the `count`th value of `name`, from 1.
pub(super) fn encode(name: &str, count: usize) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.to_ascii_lowercase().starts_with("xml")
        && !RESERVED.split(' ').any(|reserved| reserved == name)
        && escaped_part(name).is_none();
    if is_plain && count == 1 {
        return name.into();
    }
    let prefix = if count == 1 { "x_".to_owned() } else { format!("x{count}_") };
    let escape = |c: char| if c.is_ascii_alphanumeric() { c.into() } else { format!("_{:x}_", u32::from(c)) };
    prefix + &name.chars().map(escape).collect::<String>()
}

/// The name that [`encode`] was given. A name that it cannot have made stays as it is.
pub(super) fn decode(name: &str) -> String {
    let unescape = |(place, part): (usize, &str)| match place % 2 {
        0 => Some(part.to_owned()),
        _ => char::from_u32(u32::from_str_radix(part, 16).ok()?).map(String::from),
    };
    escaped_part(name).and_then(|rest| rest.split('_').enumerate().map(unescape).collect()).unwrap_or(name.into())
}

fn escaped_part(name: &str) -> Option<&str> {
    name.strip_prefix('x')?.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back() {
        assert_eq!(encode("DocTimeRel", 1), "DocTimeRel");
        assert_eq!(encode("Test result", 1), "x_Test_20_result");
        assert_eq!(encode("Part", 2), "x2_Part");
        for name in ["", "_", "a_b", "x_a", "x2_a", "x", "1st", "begin", "class", "xmlns", "痛 😀", "a__b c"] {
            assert_eq!([1, 2].map(|count| decode(&encode(name, count))), [name, name]);
        }
    }
}
