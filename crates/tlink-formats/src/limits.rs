//! Sizes past which input is refused. They hold for each document: a table or a JSON Lines file can be of any length.

/// Bytes in one annotation file, text file, JSON document or table row, after decompression.
pub const DOCUMENT_BYTES: usize = 64 << 20;

/// Bytes in a file of terms or cues. A million terms take about a fifth of this.
pub const LIST_BYTES: usize = 256 << 20;

/// Entities in one document.
pub const ENTITIES: usize = 1_000_000;

/// Links in one document, with every pair of a brat `*` line counted.
pub const LINKS: usize = 1_000_000;

/// Characters that the entities of one document cover, each entity counted apart. Writers quote them all.
pub const COVERED_CHARACTERS: usize = 256 << 20;

/// Levels of folders below the path that is read.
pub const FOLDER_DEPTH: usize = 64;
