//! A file's rows, one at a time.

use std::cell::Cell;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use parquet::basic::Compression;
use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::cells::{Cells, Meaning};
use crate::zones::Zones;
use crate::{Error, Result, partitions};

/// The rows of one file, with each cell as text.
pub struct Reader {
    file: SerializedFileReader<File>,
    names: Vec<String>,
    /// The place in the file of each column that is read.
    columns: Vec<(usize, Meaning)>,
    /// The cells that the names of its folders give every row.
    partition: Vec<Vec<u8>>,
    next_group: usize,
    /// The row group that is being read, and the rows that are left in it.
    cells: Vec<Cells>,
    left: i64,
}

impl Reader {
    /// Reads the file's footer.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let file = guarded(|| Ok(SerializedFileReader::new(file)?))?;
        let metadata = file.metadata();
        let mut chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
        if chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO)) {
            let message = "this is compressed with brotli or LZO: write it with snappy, zstd, gzip or lz4";
            return Err(Error::Unsupported(message.into()));
        }
        let (zones, mut names, mut columns) = (Zones::noted(metadata.file_metadata()), Vec::new(), Vec::new());
        for (place, column) in metadata.file_metadata().schema_descr().columns().iter().enumerate() {
            if column.max_rep_level() == 0 {
                columns.push((place, Meaning::of(column, &zones)?));
                names.push(column.path().string());
            }
        }
        if columns.is_empty() {
            return Err(Error::Unsupported("every column is a list or a map: write a row for each item".into()));
        }
        let mut partition = Vec::new();
        for (key, value) in partitions::above(path) {
            if !names.iter().any(|name| name.eq_ignore_ascii_case(&key)) {
                names.push(key);
                partition.push(value);
            }
        }
        Ok(Self { file, names, columns, partition, next_group: 0, cells: Vec::new(), left: 0 })
    }

    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The next row's cells, which are UTF-8 unless the file holds other bytes. No row follows an error.
    pub fn next_row(&mut self) -> Result<Option<Vec<Vec<u8>>>> {
        let row = guarded(|| self.advance());
        if row.is_err() {
            (self.next_group, self.left) = (self.file.num_row_groups(), 0);
        }
        row
    }

    fn advance(&mut self) -> Result<Option<Vec<Vec<u8>>>> {
        while self.left == 0 {
            self.cells.clear();
            if self.next_group == self.file.num_row_groups() {
                return Ok(None);
            }
            let group = self.file.get_row_group(self.next_group)?;
            (self.next_group, self.left) = (self.next_group + 1, group.metadata().num_rows());
            match self.left {
                ..0 => return Err(Error::Damaged),
                // The offsets in an empty group may lead nowhere.
                0 => continue,
                1.. => {}
            }
            for (place, meaning) in &self.columns {
                let defined = group.metadata().schema_descr().column(*place).max_def_level();
                self.cells.push(meaning.clone().cells(group.get_column_reader(*place)?, defined));
            }
        }
        self.left -= 1;
        let mut row = self.cells.iter_mut().map(|next| next()).collect::<Result<Vec<_>>>()?;
        row.extend_from_slice(&self.partition);
        Ok(Some(row))
    }
}

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// The decoders take some lengths in a file on trust, and panic. That is not printed, since it can quote a cell.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |fault| {
            if !IS_DECODING.get() {
                report(fault);
            }
        }));
    });
    IS_DECODING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_DECODING.set(false);
    result.unwrap_or(Err(Error::Damaged))
}

#[test]
fn only_a_decoders_panic_goes_unreported() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    static REPORTS: AtomicUsize = AtomicUsize::new(0);
    panic::set_hook(Box::new(|_| {
        REPORTS.fetch_add(1, Ordering::Relaxed);
    }));
    let fail = || -> Result<()> { panic!("a cell") };
    assert!(matches!(guarded(fail), Err(Error::Damaged)));
    assert_eq!(REPORTS.load(Ordering::Relaxed), 0);
    assert!(panic::catch_unwind(fail).is_err());
    assert_eq!(REPORTS.load(Ordering::Relaxed), 1);
}
