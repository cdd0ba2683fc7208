//! A column's typed values as text.

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType, FixedLenByteArray, Int96};
use parquet::schema::types::ColumnDescriptor;

use crate::zones::Zones;
use crate::{Error, Result};

/// The rows that are decoded at once. Their pages stay in memory meanwhile.
const BATCH: usize = 64;
/// No writer's decimals have more figures.
const DECIMAL_FIGURES: i32 = 76;
// In nanoseconds.
const MICROSECOND: i128 = 1_000;
const MILLISECOND: i128 = 1_000_000;
const DAY: i128 = 86_400_000 * MILLISECOND;

/// Gives the next cell of one column in one row group.
pub(crate) type Cells = Box<dyn FnMut() -> Result<Vec<u8>> + Send>;

/// What a column's numbers or bytes stand for.
#[derive(Clone)]
pub(crate) enum Meaning {
    Plain,
    Unsigned,
    Uuid,
    /// With so many figures after the point.
    Decimal(usize),
    /// A count from 1970 in units of so many nanoseconds, and the clock on which it is read.
    Time(i128, TimeZone),
}

impl Meaning {
    pub fn of(column: &ColumnDescriptor, zones: &Zones) -> Result<Self> {
        let time = |unit: i128, is_instant: bool| -> Result<Self> {
            let clock = match zones.of(column.path().parts()) {
                None if is_instant => TimeZone::system(),
                None | Some("" | "UTC") => TimeZone::UTC,
                Some(name) => DateTimeParser::new().parse_time_zone(name).map_err(|_| {
                    let column = column.name();
                    Error::Unsupported(format!(
                        "this machine lacks the time zone of the column {column:?}: install tzdata"
                    ))
                })?,
            };
            Ok(Self::Time(unit, clock))
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(own)), _) => match own.unit {
                TimeUnit::MILLIS => time(MILLISECOND, own.is_adjusted_to_u_t_c),
                TimeUnit::MICROS => time(MICROSECOND, own.is_adjusted_to_u_t_c),
                TimeUnit::NANOS => time(1, own.is_adjusted_to_u_t_c),
            },
            (Some(LogicalType::Uuid), _) => Ok(Self::Uuid),
            (_, ConvertedType::TIMESTAMP_MILLIS) => time(MILLISECOND, true),
            (_, ConvertedType::TIMESTAMP_MICROS) => time(MICROSECOND, true),
            (_, ConvertedType::DATE) => Ok(Self::Time(DAY, TimeZone::UTC)),
            (_, ConvertedType::DECIMAL) if (0..=DECIMAL_FIGURES).contains(&column.type_scale()) => {
                Ok(Self::Decimal(column.type_scale() as usize))
            }
            (_, ConvertedType::DECIMAL) => Err(Error::Damaged),
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Ok(Self::Unsigned),
            _ if column.physical_type() == Type::INT96 => time(MICROSECOND, true),
            _ => Ok(Self::Plain),
        }
    }

    /// The cells of a column, which has a value where its definition level is `defined`.
    pub fn cells(self, reader: ColumnReader, defined: i16) -> Cells {
        match reader {
            ColumnReader::BoolColumnReader(own) => cells(own, defined, |value: bool| value.to_string().into_bytes()),
            ColumnReader::Int32ColumnReader(own) => cells(own, defined, move |value: i32| match self {
                Self::Unsigned => self.integer(value.cast_unsigned().into()),
                _ => self.integer(value.into()),
            }),
            ColumnReader::Int64ColumnReader(own) => cells(own, defined, move |value: i64| match self {
                Self::Unsigned => self.integer(value.cast_unsigned().into()),
                _ => self.integer(value.into()),
            }),
            ColumnReader::Int96ColumnReader(own) => {
                cells(own, defined, move |value: Int96| self.integer(value.to_micros().into()))
            }
            ColumnReader::FloatColumnReader(own) => cells(own, defined, |value: f32| {
                // Its own shortest spelling would round a long id, and a wider type's would show 0.1 as 0.100000001.
                if value.is_finite() && value.fract() != 0.0 {
                    value.to_string().into_bytes()
                } else {
                    float(value.into())
                }
            }),
            ColumnReader::DoubleColumnReader(own) => cells(own, defined, float),
            ColumnReader::ByteArrayColumnReader(own) => {
                cells(own, defined, move |value: ByteArray| self.bytes(value.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(own) => {
                cells(own, defined, move |value: FixedLenByteArray| self.bytes(value.data()))
            }
        }
    }

    fn integer(&self, value: i128) -> Vec<u8> {
        let text = match self {
            Self::Decimal(scale) => decimal(&value.to_string(), *scale),
            Self::Time(unit, clock) => match Timestamp::from_nanosecond(value.saturating_mul(*unit)) {
                Ok(instant) => match clock.to_datetime(instant) {
                    time if time.time() == Time::midnight() => time.date().to_string(),
                    time => time.to_string(),
                },
                Err(_) => "out of range".into(),
            },
            _ => value.to_string(),
        };
        text.into_bytes()
    }

    fn bytes(&self, value: &[u8]) -> Vec<u8> {
        match (self, <[u8; 16]>::try_from(value)) {
            (Self::Decimal(scale), _) => decimal(&BigInt::from_signed_bytes_be(value).to_string(), *scale).into_bytes(),
            (Self::Uuid, Ok(bytes)) => {
                let hex = format!("{:032x}", u128::from_be_bytes(bytes));
                [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-").into_bytes()
            }
            _ => value.to_vec(),
        }
    }
}

fn cells<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    defined: i16,
    text: impl Fn(T::T) -> Vec<u8> + Send + 'static,
) -> Cells {
    let (mut levels, mut values) = (Vec::<i16>::new().into_iter(), Vec::<T::T>::new().into_iter());
    Box::new(move || -> Result<Vec<u8>> {
        if levels.as_slice().is_empty() {
            let (mut new_levels, mut new_values) = (Vec::<i16>::new(), Vec::<T::T>::new());
            let (rows, ..) = reader.read_records(BATCH, Some(&mut new_levels), None, &mut new_values)?;
            // A column that cannot be null stores no levels.
            new_levels.resize(rows, defined);
            (levels, values) = (new_levels.into_iter(), new_values.into_iter());
        }
        match levels.next() {
            Some(level) if level == defined => values.next().map(&text).ok_or(Error::Damaged),
            Some(_) => Ok(Vec::new()),
            None => Err(Error::Damaged),
        }
    })
}

/// pandas holds ids as floats if one is missing, and that one as NaN.
fn float(value: f64) -> Vec<u8> {
    if value.is_nan() { Vec::new() } else { value.to_string().into_bytes() }
}

/// The number without the zeros that end its fraction, since Spark gives Oracle's ids ten decimal places.
fn decimal(unscaled: &str, scale: usize) -> String {
    let (sign, figures) = unscaled.split_at(usize::from(unscaled.starts_with('-')));
    let figures = format!("{figures:0>width$}", width = scale + 1);
    let (whole, fraction) = figures.split_at(figures.len() - scale);
    format!("{sign}{whole}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').into()
}
