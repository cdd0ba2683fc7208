//! Working memory for the CPU kernels: aligned rows, in buffers that a thread reuses.

use std::cell::RefCell;
use std::ops::Range;

/// The floats in a cache line, and in the widest vector.
const LINE: usize = 16;

/// More buffers than any one operation holds at a time.
const SPARE_BUFFERS: usize = 24;

thread_local! {
    // Fresh pages from the system cost more than the arithmetic done in them.
    static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

/// A matrix whose rows each start on a cache line.
pub(crate) struct Matrix {
    buffer: Vec<f32>,
    start: usize,
    rows: usize,
    columns: usize,
    stride: usize,
}

impl Matrix {
    /// A matrix of leftover values, to be written before they are read.
    pub fn scratch(rows: usize, columns: usize) -> Self {
        let mut stride = columns.next_multiple_of(LINE);
        // With a stride of many powers of two, a column falls into a few sets of the cache and evicts itself.
        if stride > 4 * LINE && stride.is_multiple_of(4 * LINE) {
            stride += LINE;
        }
        let length = rows * stride + LINE;
        let reused = SPARE.with_borrow_mut(|spare| {
            let best = (0..spare.len()).filter(|&i| spare[i].len() >= length).min_by_key(|&i| spare[i].len())?;
            Some(spare.swap_remove(best))
        });
        let buffer = reused.unwrap_or_else(|| vec![0.0; length.next_power_of_two()]);
        let start = buffer.as_ptr().addr().wrapping_neg() / size_of::<f32>() % LINE;
        Self { buffer, start, rows, columns, stride }
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut matrix = Self::scratch(rows, columns);
        matrix.buffer[matrix.start..][..rows * matrix.stride].fill(0.0);
        matrix
    }

    /// A copy of `view`, with zeros added to make `columns` columns.
    pub fn padded(view: View, columns: usize) -> Self {
        let mut matrix = Self::scratch(view.rows, columns);
        matrix.write(0, view);
        (0..view.rows).for_each(|row| matrix.row_mut(row)[view.columns..].fill(0.0));
        matrix
    }

    /// Copies `view` to the rows from `first`, starting in the first column.
    pub fn write(&mut self, first: usize, view: View) {
        if view.column_stride == 1 {
            for row in 0..view.rows {
                let values = &view.data[row * view.row_stride..][..view.columns];
                self.row_mut(first + row)[..view.columns].copy_from_slice(values);
            }
            return;
        }
        // A transposition: going a cache line at a time keeps the lines that are being read in the cache.
        for left in (0..view.columns).step_by(LINE) {
            let right = (left + LINE).min(view.columns);
            for row in 0..view.rows {
                let values = view.data[row * view.row_stride + left * view.column_stride..].chunks(view.column_stride);
                self.row_mut(first + row)[left..right].iter_mut().zip(values).for_each(|(to, from)| *to = from[0]);
            }
        }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.buffer[self.start + row * self.stride..][..self.columns]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.buffer[self.start + row * self.stride..][..self.columns]
    }

    /// A row and the leftover values after it, up to whole vectors of any width.
    #[inline(always)]
    pub fn whole_row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.buffer[self.start + row * self.stride..][..self.columns.next_multiple_of(LINE)]
    }

    /// The first `columns` of every row, one row after another.
    pub fn to_vec(&self, columns: usize) -> Vec<f32> {
        let mut values = Vec::with_capacity(self.rows * columns);
        (0..self.rows).for_each(|row| values.extend_from_slice(&self.row(row)[..columns]));
        values
    }

    pub fn view(&self) -> View<'_> {
        View::new(&self.buffer[self.start..], self.rows, self.columns, self.stride)
    }

    /// The values from the start of a row on, and the distance between rows.
    pub fn rows_from_mut(&mut self, first: usize) -> (&mut [f32], usize) {
        (&mut self.buffer[self.start + first * self.stride..], self.stride)
    }

    /// The values from one element on, and the distance between rows.
    pub fn corner_mut(&mut self, row: usize, column: usize) -> (&mut [f32], usize) {
        let (values, stride) = self.rows_from_mut(row);
        (&mut values[column..], stride)
    }
}

impl Drop for Matrix {
    fn drop(&mut self) {
        // While a thread shuts down its pool may be gone already, and the buffer is simply freed.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            spare.push(std::mem::take(&mut self.buffer));
            if spare.len() > SPARE_BUFFERS {
                spare.remove(0);
            }
        });
    }
}

/// A matrix in borrowed memory. Its rows may overlap, as the windows of a convolution do.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub data: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    pub row_stride: usize,
    pub column_stride: usize,
}

impl<'a> View<'a> {
    pub fn new(data: &'a [f32], rows: usize, columns: usize, row_stride: usize) -> Self {
        Self { data, rows, columns, row_stride, column_stride: 1 }
    }

    /// Rows of `columns` values with nothing between them.
    pub fn dense(data: &'a [f32], columns: usize) -> Self {
        Self::new(data, data.len() / columns, columns, columns)
    }

    pub fn transposed(self) -> Self {
        let Self { data, rows, columns, row_stride, column_stride } = self;
        Self { data, rows: columns, columns: rows, row_stride: column_stride, column_stride: row_stride }
    }

    pub fn rows(self, range: Range<usize>) -> Self {
        assert!(range.end <= self.rows);
        Self { data: &self.data[range.start * self.row_stride..], rows: range.len(), ..self }
    }

    pub fn columns(self, range: Range<usize>) -> Self {
        self.transposed().rows(range).transposed()
    }

    /// Whether every element lies inside the borrowed memory.
    pub fn is_in_bounds(self) -> bool {
        (self.rows - 1) * self.row_stride + (self.columns - 1) * self.column_stride < self.data.len()
    }
}
