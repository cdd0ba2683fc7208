//! A row's fields by name, in their order. `serde_json::to_value` would sort them in a map with a copy of each name,
//! which took a twentieth of a bulk run.

use std::borrow::Cow;

use serde::ser::{Error as _, Impossible, SerializeMap, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::{Error, Result, Value, to_value};

/// The fields of a struct, or the entries of a map.
#[derive(Default)]
pub(super) struct Fields {
    all: Vec<(Cow<'static, str>, Value)>,
    /// Where a search starts. Fields are mostly asked for in their order.
    next: usize,
}

impl Fields {
    pub fn of(row: impl Serialize) -> Self {
        row.serialize(Self::default()).expect("a row is a struct or a map of plain values")
    }

    fn place(&self, name: &str) -> Option<usize> {
        (self.next..self.all.len()).chain(0..self.next).find(|&place| self.all[place].0 == name)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        Some(&self.all[self.place(name)?].1)
    }

    /// Takes a value out, and leaves null.
    pub fn take(&mut self, name: &str) -> Value {
        let Some(place) = self.place(name) else { return Value::Null };
        self.next = place + 1;
        self.all[place].1.take()
    }

    pub fn set(&mut self, name: String, value: impl Into<Value>) {
        match self.place(&name) {
            Some(place) => self.all[place].1 = value.into(),
            None => self.all.push((name.into(), value.into())),
        }
    }
}

/// Declares the methods for all that is no row.
macro_rules! refuse {
    ($($method:ident $(<$generic:ident>)? ($($argument:ty),*) -> $result:ty;)*) => {$(
        fn $method$(<$generic: ?Sized + Serialize>)?(self, $(_: $argument),*) -> Result<$result> {
            Err(Error::custom("expected a row"))
        }
    )*};
}

type Name = &'static str;
type Never = Impossible<Fields, Error>;

impl Serializer for Fields {
    type Ok = Self;
    type Error = Error;
    type SerializeStruct = Self;
    type SerializeMap = Self;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeStructVariant = Never;

    fn serialize_struct(self, _: Name, length: usize) -> Result<Self> {
        Ok(Self { all: Vec::with_capacity(length), ..self })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        Ok(self)
    }

    refuse! {
        serialize_bool(bool) -> Self; serialize_char(char) -> Self; serialize_str(&str) -> Self;
        serialize_i8(i8) -> Self; serialize_i16(i16) -> Self; serialize_i32(i32) -> Self; serialize_i64(i64) -> Self;
        serialize_u8(u8) -> Self; serialize_u16(u16) -> Self; serialize_u32(u32) -> Self; serialize_u64(u64) -> Self;
        serialize_f32(f32) -> Self; serialize_f64(f64) -> Self; serialize_bytes(&[u8]) -> Self;
        serialize_none() -> Self; serialize_some<T>(&T) -> Self; serialize_unit() -> Self;
        serialize_unit_struct(Name) -> Self; serialize_unit_variant(Name, u32, Name) -> Self;
        serialize_newtype_struct<T>(Name, &T) -> Self; serialize_newtype_variant<T>(Name, u32, Name, &T) -> Self;
        serialize_seq(Option<usize>) -> Never; serialize_tuple(usize) -> Never;
        serialize_tuple_struct(Name, usize) -> Never; serialize_tuple_variant(Name, u32, Name, usize) -> Never;
        serialize_struct_variant(Name, u32, Name, usize) -> Never;
    }
}

impl SerializeStruct for Fields {
    type Ok = Self;
    type Error = Error;

    fn serialize_field<T: ?Sized + Serialize>(&mut self, name: Name, value: &T) -> Result<()> {
        to_value(value).map(|value| self.all.push((name.into(), value)))
    }

    fn end(self) -> Result<Self> {
        Ok(self)
    }
}

impl SerializeMap for Fields {
    type Ok = Self;
    type Error = Error;

    fn serialize_key<T: ?Sized + Serialize>(&mut self, name: &T) -> Result<()> {
        serde_json::from_value(to_value(name)?).map(|name| self.all.push((name, Value::Null)))
    }

    fn serialize_value<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<()> {
        self.all.last_mut().ok_or_else(|| Error::custom("expected a name first"))?.1 = to_value(value)?;
        Ok(())
    }

    fn end(self) -> Result<Self> {
        Ok(self)
    }
}
