//! The Notes box of an annotation. It is all that brat lets anyone type in, so dates and doses stand there, as in
//! `Value=P1W; Freq=3X; any comment`.

use std::collections::HashSet;

use tlink_document::{Entity, Properties};

use crate::losses::Losses;
use crate::thyme;

/// The type of the `#` line that holds the box.
pub(super) const NAME: &str = "AnnotatorNotes";

/// An entity's properties, with those that belong in the box gathered into it.
pub(super) fn gather(entity: &Entity, losses: &mut Losses) -> Properties {
    let open = thyme::open_properties(&entity.kind);
    let (mut kept, mut pieces, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let (mut comment, mut place) = (None, None);
    for (name, value) in entity.properties.iter() {
        let is_first = seen.insert(name.to_ascii_lowercase()) && !value.is_empty();
        if is_first && open.contains(&name) && value.trim() == value && !value.contains(';') {
            pieces.push(format!("{name}={value}"));
        } else if is_first && name == NAME {
            let is_unclear = value.split(';').any(|piece| open.iter().any(|name| field(piece, name).is_some()));
            losses.add_if(is_unclear, "in brat, a comment such as Value=1 becomes that property");
            comment = Some(value.to_owned());
        } else {
            kept.push((name, value.to_owned()));
            continue;
        }
        place = place.or(Some(kept.len()));
    }
    if let Some(place) = place {
        pieces.extend(comment);
        kept.insert(place, (NAME, pieces.join("; ")));
    }
    kept.into_iter().collect()
}

/// Makes properties of what the box says. They replace any of their names that come before it.
pub(super) fn spread(entity: &mut Entity) {
    let open = thyme::open_properties(&entity.kind);
    let Some(place) = entity.properties.iter().position(|(name, _)| name == NAME) else { return };
    let mut properties: Properties = entity.properties.iter().take(place).collect();
    let mut pieces = Vec::from_iter(entity.properties.get(NAME).unwrap_or_default().split(';'));
    let count = pieces.len();
    for name in open {
        if let Some((at, value)) = pieces.iter().enumerate().find_map(|(at, &piece)| Some((at, field(piece, name)?))) {
            properties.replace(name, value);
            pieces.remove(at);
        }
    }
    if pieces.len() == count {
        return;
    }
    let comment = pieces.join(";");
    if !comment.trim().is_empty() {
        properties.push(NAME, comment.strip_prefix(' ').unwrap_or(&comment));
    }
    entity.properties.iter().skip(place + 1).for_each(|(name, value)| properties.push(name, value));
    entity.properties = properties;
}

/// The value in `name=value`.
fn field<'a>(piece: &'a str, name: &str) -> Option<&'a str> {
    piece.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}
