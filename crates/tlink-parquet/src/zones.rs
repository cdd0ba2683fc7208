//! The time zones of columns. Parquet has no place for them, so Arrow's writers leave their own schema in its metadata.
//!
//! That schema is a FlatBuffer, of which a few fields are needed here.

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::file::metadata::FileMetaData;

// The numbers of the fields in Arrow's `Message.fbs` and `Schema.fbs`.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_NAME: usize = 0;
const FIELD_TYPE_TAG: usize = 2;
const FIELD_TYPE: usize = 3;
const FIELD_CHILDREN: usize = 5;
const TIMESTAMP_ZONE: usize = 1;
const TIMESTAMP_TAG: u8 = 10;

/// Arrow's schema, or nothing if the writer left none.
pub(crate) struct Zones(Vec<u8>);

impl Zones {
    pub fn noted(file: &FileMetaData) -> Self {
        let pair = file.key_value_metadata().and_then(|pairs| pairs.iter().find(|pair| pair.key == "ARROW:schema"));
        let bytes = pair.and_then(|pair| BASE64_STANDARD.decode(pair.value.as_ref()?).ok()).unwrap_or_default();
        // A mark, which old writers leave out, and a length come first.
        let message = bytes.strip_prefix(&[0xff_u8; 4]).unwrap_or(&bytes).get(4..);
        Self(message.unwrap_or_default().to_vec())
    }

    /// The zone of a column or a struct's field that Arrow calls a timestamp. It is empty for a time on a local clock.
    pub fn of(&self, path: &[String]) -> Option<&str> {
        let (mut table, mut list) = (self.child(self.follow(0)?, MESSAGE_HEADER)?, SCHEMA_FIELDS);
        for name in path {
            let fields = self.child(table, list)?;
            let mut each = (1..=self.number(fields)?).map_while(|place| self.follow(fields + 4 * place));
            table = each.find(|&field| self.text(field, FIELD_NAME) == Some(name.as_str()))?;
            list = FIELD_CHILDREN;
        }
        let is_timestamp = *self.0.get(self.field(table, FIELD_TYPE_TAG)?)? == TIMESTAMP_TAG;
        is_timestamp.then_some(self.text(self.child(table, FIELD_TYPE)?, TIMESTAMP_ZONE).unwrap_or_default())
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

    fn text(&self, table: usize, number: usize) -> Option<&str> {
        let at = self.child(table, number)?;
        str::from_utf8(self.0.get(at + 4..)?.get(..self.number(at)?)?).ok()
    }
}
