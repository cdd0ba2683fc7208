//! HTML tags and entities, in a whole page or strewn through plain text.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr, memchr_iter};
use regex::Regex;

use super::characters::{numbered, spelt};
use super::edits::{Edit, of_matches, pattern};

/// An attribute needs a value, a few apart, so that "<a few days>" is no tag.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"^</?([A-Za-z][A-Za-z0-9:]*)(?:\s+(?:[A-Za-z0-9_:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)"#,
        r"|(?i-u:checked|disabled|readonly|selected|required|nowrap|noshade|border|hidden|compact)))*\s*/?>",
        r"|^<(?i-u:!doctype|\?xml|!\[if|!\[endif)[^>]*>",
    ))
});
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([a-z0-9_:-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?"#));
static ENTITY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"));

/// Elements whose content is not shown.
const HIDDEN: [&str; 5] = ["head", "script", "style", "title", "xml"];

struct Tag {
    bytes: Range<usize>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Inline,
    Block,
    Break,
    Heading,
    Item,
    Row,
    Cell,
    Tick(&'static str),
}

pub(super) fn tags(text: &str) -> Vec<Edit> {
    let tags = find_tags(text);
    let shapes = |tag: &Tag| !matches!(tag.kind, Kind::Inline | Kind::Tick(_));
    let is_tick = |tag: &Tag| matches!(tag.kind, Kind::Tick(_));
    let adjoin = |a: &Tag, b: &Tag| !is_tick(a) && !is_tick(b) && text[a.bytes.end..b.bytes.start].trim().is_empty();
    let has_blocks = tags.iter().any(shapes);
    let mut edits = Vec::new();
    for run in tags.chunk_by(adjoin) {
        let (begin, end) = (run[0].bytes.start, run[run.len() - 1].bytes.end);
        if let Kind::Tick(tick) = run[0].kind {
            edits.push(Edit::new(begin..end, tick));
        } else if run.iter().any(shapes) {
            // The tags say how the text is laid out, so the white space round them does not.
            let (begin, end) = (text[..begin].trim_end().len(), text.len() - text[end..].trim_start().len());
            edits.push(Edit::new(begin..end, separator(run, begin == 0)));
        } else if has_blocks && run.windows(2).any(|pair| text[pair[0].bytes.end..pair[1].bytes.start].contains('\n')) {
            edits.push(Edit::new(begin..end, "\n"));
        } else {
            edits.extend(run.iter().map(|tag| Edit::new(tag.bytes.clone(), "")));
        }
    }
    edits
}

/// What a run of tags with no text between them comes to.
fn separator(run: &[Tag], opens_text: bool) -> String {
    let (mut breaks, mut cells, mut is_item, mut is_row) = (0_usize, 0_usize, false, false);
    for tag in run {
        match tag.kind {
            Kind::Block => breaks = breaks.max(1),
            Kind::Break => breaks += 1,
            Kind::Heading => breaks = 2,
            Kind::Item => (breaks, is_item) = (1, true),
            Kind::Row => (breaks, cells, is_row) = (1, 0, true),
            Kind::Cell => cells += 1,
            Kind::Inline | Kind::Tick(_) => {}
        }
    }
    // Word processors wrap each cell's text in a paragraph, which must not split the row.
    if cells > 0 && !is_row && !opens_text {
        return "\t".repeat(cells);
    }
    let breaks = if opens_text { 0 } else { breaks.min(2) };
    format!("{}{}{}", "\n".repeat(breaks), "\t".repeat(cells.saturating_sub(1)), if is_item { "- " } else { "" })
}

/// A comment or a hidden element counts as one inline tag. One that is never closed hides nothing.
fn find_tags(text: &str) -> Vec<Tag> {
    let mut tags: Vec<Tag> = Vec::new();
    let mut opened: [Option<usize>; HIDDEN.len()] = [None; HIDDEN.len()];
    let mut comments_close = true;
    for at in memchr_iter(b'<', text.as_bytes()) {
        if tags.last().is_some_and(|last| at < last.bytes.end) {
            continue;
        }
        let rest = &text[at..];
        if comments_close && rest.starts_with("<!--") {
            match rest.find("-->") {
                Some(length) => tags.push(Tag { bytes: at..at + length + 3, kind: Kind::Inline }),
                None => comments_close = false,
            }
            continue;
        }
        // Looking no further than the next bracket keeps the time linear.
        let reach = memchr(b'<', &rest.as_bytes()[1..]).map_or(rest.len(), |next| next + 1);
        let Some(found) = TAG.captures(&rest[..reach]) else { continue };
        let name = found.get(1).map_or("", |name| name.as_str()).to_ascii_lowercase();
        let mut bytes = at..at + found[0].len();
        let Some(kind) = kind_of(&name, &found[0]) else { continue };
        if let Some(element) = HIDDEN.iter().position(|&hidden| hidden == name) {
            if !rest.starts_with("</") {
                opened[element] = Some(tags.len());
            } else if let Some(first) = opened[element] {
                bytes.start = tags[first].bytes.start;
                tags.truncate(first);
                opened = opened.map(|index| index.filter(|&index| index < first));
            }
        }
        tags.push(Tag { bytes, kind });
    }
    tags
}

/// Elements such as `address` and `time` are left out: in a note they are more often a template's blanks.
fn kind_of(name: &str, tag: &str) -> Option<Kind> {
    let opens = !tag.starts_with("</");
    Some(match name {
        "br" => Kind::Break,
        "li" if opens => Kind::Item,
        "td" | "th" if opens => Kind::Cell,
        "tr" | "table" => Kind::Row,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if opens => Kind::Heading,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "p" | "div" | "ul" | "ol" | "li" | "dl" | "dt" | "dd" | "hr" => {
            Kind::Block
        }
        "html" | "body" | "pre" | "blockquote" | "center" | "section" | "article" | "header" | "footer" => Kind::Block,
        "main" | "nav" | "aside" | "form" | "fieldset" | "legend" | "caption" | "figure" | "figcaption" => Kind::Block,
        "input" => tick(tag).map_or(Kind::Inline, Kind::Tick),
        "a" | "b" | "i" | "u" | "s" | "em" | "strong" | "span" | "font" | "sub" | "sup" | "small" => Kind::Inline,
        "big" | "mark" | "ins" | "del" | "strike" | "code" | "tt" | "abbr" | "cite" | "label" | "img" => Kind::Inline,
        "td" | "th" | "thead" | "tbody" | "tfoot" | "col" | "colgroup" | "meta" | "link" | "wbr" => Kind::Inline,
        "nobr" | "textarea" | "button" => Kind::Inline,
        // Declarations have no name.
        _ if name.is_empty() || HIDDEN.contains(&name) => Kind::Inline,
        _ if matches!(name.split_once(':'), Some(("o" | "w" | "v" | "m" | "x" | "st1" | "st2", _))) => Kind::Inline,
        _ => return None,
    })
}

fn tick(tag: &str) -> Option<&'static str> {
    let tag = tag.to_ascii_lowercase();
    let (mut is_box, mut is_ticked) = (false, false);
    for attribute in ATTRIBUTE.captures_iter(&tag) {
        let value = (2..=4).find_map(|group| attribute.get(group)).map_or("", |value| value.as_str());
        is_box |= &attribute[1] == "type" && (value.contains("checkbox") || value.contains("radio"));
        is_ticked |= &attribute[1] == "checked" && value != "false";
    }
    is_box.then_some(if is_ticked { "[x]" } else { "[ ]" })
}

pub(super) fn entities(text: &str) -> Vec<Edit> {
    if memchr(b'&', text.as_bytes()).is_none() {
        return Vec::new();
    }
    of_matches(text, &ENTITY, |found| {
        let entity = found.as_str();
        if let Some(number) = entity.trim_end_matches(';').strip_prefix("&#") {
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
            return numbered(u32::from_str_radix(digits, radix).ok()?);
        }
        // Some systems put the whole note in capitals, entities and all.
        if entity.eq_ignore_ascii_case("&nbsp;") {
            return Some(" ".into());
        }
        let decoded = html_escape::decode_html_entities(entity);
        (decoded != entity).then(|| decoded.chars().map(spelt).collect::<String>().into())
    })
}
