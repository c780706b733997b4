//! Values of a spec that people write in more than one way.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};

/// The value of a cell, which a spec may write as a string, a number or a boolean.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Scalar")]
pub struct Text(pub String);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, a number, true or false")]
enum Scalar {
    Text(String),
    Flag(bool),
    Number(f64),
}

impl From<Scalar> for Text {
    fn from(scalar: Scalar) -> Self {
        Self(match scalar {
            Scalar::Text(text) => text.trim().to_owned(),
            Scalar::Flag(flag) => flag.to_string(),
            Scalar::Number(number) => number.to_string(),
        })
    }
}

impl Text {
    /// Whether a cell has this value, in any letter case or notation: `TRUE` for true, `1.0` for 1.
    pub fn matches(&self, cell: &str) -> bool {
        is_same_value(&self.0, cell)
    }
}

/// Whether two texts spell one value.
pub fn is_same_value(a: &str, b: &str) -> bool {
    a == b || canonical(a) == canonical(b)
}

/// A form that the spellings of one value share.
pub fn canonical(cell: &str) -> String {
    // Long ids of digits are no numbers: rounding would make neighbours equal.
    let number = cell.parse::<f64>().ok().filter(|number| number.abs() < 1e15);
    let words = || cell.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    number.map_or_else(words, |number| number.to_string())
}

/// A list, or its only entry.
#[derive(JsonSchema)]
#[schemars(untagged, inline)]
#[expect(missing_docs, reason = "they would be printed in the schema, at every list")]
pub enum List<T> {
    Many(Vec<T>),
    One(T),
}

impl<T> From<List<T>> for Vec<T> {
    fn from(list: List<T>) -> Self {
        match list {
            List::Many(entries) => entries,
            List::One(entry) => vec![entry],
        }
    }
}

/// Written by hand, because a derived untagged enum would hide what is wrong with an entry.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        macro_rules! visit_one {
            ($($method:ident: $value:ty),*) => {$(
                fn $method<E: de::Error>(self, value: $value) -> Result<List<T>, E> {
                    T::deserialize(value.into_deserializer()).map(List::One)
                }
            )*};
        }

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = List<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a value or a list of values")
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, entries: A) -> Result<List<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(entries)).map(List::Many)
            }

            visit_one!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);
        }

        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

/// Reads a list, or its only entry.
pub fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    List::deserialize(from).map(Vec::from)
}

/// Reads a table of [`list`]s.
pub fn lists<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<BTreeMap<String, Vec<T>>, D::Error> {
    let lists = BTreeMap::<String, List<T>>::deserialize(from)?;
    Ok(lists.into_iter().map(|(key, list)| (key, list.into())).collect())
}
