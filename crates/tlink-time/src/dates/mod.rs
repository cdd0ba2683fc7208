//! A start and an end for each event of a note.
