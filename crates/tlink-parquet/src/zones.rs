//! The time zones of columns. Parquet has no place for them, so Arrow's writers leave their own schema in its metadata.
//!
//! That schema is a FlatBuffer, of which four fields are needed here.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::file::metadata::FileMetaData;

// The numbers of the fields in Arrow's `Message.fbs` and `Schema.fbs`.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_NAME: usize = 0;
const FIELD_TYPE_TAG: usize = 2;
const FIELD_TYPE: usize = 3;
const TIMESTAMP_ZONE: usize = 1;
const TIMESTAMP_TAG: u8 = 10;

/// For each column that Arrow calls a timestamp, the name of its zone, which is empty for a time on a local clock.
pub(crate) fn noted(file: &FileMetaData) -> HashMap<String, String> {
    let pair = file.key_value_metadata().and_then(|pairs| pairs.iter().find(|pair| pair.key == "ARROW:schema"));
    let bytes = pair.and_then(|pair| BASE64_STANDARD.decode(pair.value.as_ref()?).ok()).unwrap_or_default();
    // A mark, which old writers leave out, and a length come first.
    let message = bytes.strip_prefix(&[0xff_u8; 4]).unwrap_or(&bytes).get(4..);
    message.and_then(|message| Buffer(message).zones()).unwrap_or_default()
}

struct Buffer<'a>(&'a [u8]);

impl Buffer<'_> {
    fn zones(&self) -> Option<HashMap<String, String>> {
        let fields = self.child(self.child(self.follow(0)?, MESSAGE_HEADER)?, SCHEMA_FIELDS)?;
        let mut zones = HashMap::new();
        for place in 1..=self.number(fields)? {
            let field = self.follow(fields + 4 * place)?;
            if *self.0.get(self.field(field, FIELD_TYPE_TAG)?)? == TIMESTAMP_TAG {
                let zone = self.text(self.child(field, FIELD_TYPE)?, TIMESTAMP_ZONE).unwrap_or_default();
                zones.insert(self.text(field, FIELD_NAME)?, zone);
            }
        }
        Some(zones)
    }

    fn bytes<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.0.get(at..)?.first_chunk().copied()
    }

    fn number(&self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(self.bytes(at)?) as usize)
    }

    /// Where the offset that stands here leads.
    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(self.number(at)?)
    }

    /// Where a table has a field, if it does. A table starts with the way back to a list of such places.
    fn field(&self, table: usize, number: usize) -> Option<usize> {
        let back = i32::from_le_bytes(self.bytes(table)?).checked_neg()?;
        let (list, slot) = (table.checked_add_signed(back as isize)?, 4 + 2 * number);
        let entry = |at: usize| self.bytes(list + at).map(|bytes| usize::from(u16::from_le_bytes(bytes)));
        let (length, offset) = (entry(0)?, entry(slot)?);
        (slot < length && offset > 0).then_some(table + offset)
    }

    fn child(&self, table: usize, number: usize) -> Option<usize> {
        self.follow(self.field(table, number)?)
    }

    fn text(&self, table: usize, number: usize) -> Option<String> {
        let at = self.child(table, number)?;
        Some(String::from_utf8_lossy(self.0.get(at + 4..)?.get(..self.number(at)?)?).into_owned())
    }
}
