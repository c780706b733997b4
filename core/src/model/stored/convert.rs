//! Between the types of a model file and those of the code.
//!
//! The macros declare a stored type with the name that each field and variant has in the file. A
//! change to the code's own type then fails to compile here, and cannot change a file unnoticed.

use std::collections::BTreeMap;

use ndarray::{Array, Dimension};
use serde::{Deserialize, Serialize};

use crate::numeric::simd::Lanes;

/// The stored form of a `Live` type.
pub trait Stores<Live> {
    fn store(live: &Live) -> Self;
    fn restore(self) -> Live;
}

/// `Stored for Live { "name in the file" => field: its stored type, }`
macro_rules! stored_struct {
    ($(
        $(#[$meta:meta])*
        $name:ident for $live:ty { $($(#[$field_meta:meta])* $key:literal => $field:ident: $stored:ty,)* }
    )*) => {$(
        $(#[$meta])*
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name {
            $($(#[$field_meta])* #[serde(rename = $key)] pub $field: $stored,)*
        }

        impl Stores<$live> for $name {
            fn store(live: &$live) -> Self {
                Self { $($field: Stores::store(&live.$field),)* }
            }

            fn restore(self) -> $live {
                type Live = $live;
                Live { $($field: self.$field.restore(),)* }
            }
        }
    )*};
}

/// `Stored for Live { "name in the file" => Variant, }`, with `(value: type)` or with fields as in a struct.
macro_rules! stored_enum {
    ($(
        $(#[$meta:meta])*
        $name:ident for $live:ty {$(
            $key:literal => $variant:ident
                $(($($value:ident: $value_type:ty),*))?
                $({ $($field_key:literal => $field:ident: $field_type:ty),* })?,
        )*}
    )*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub enum $name {$(
            #[serde(rename = $key)]
            $variant $(($($value_type),*))? $({ $(#[serde(rename = $field_key)] $field: $field_type),* })?,
        )*}

        impl Stores<$live> for $name {
            fn store(live: &$live) -> Self {
                type Live = $live;
                match live {$(
                    Live::$variant $(($($value),*))? $({ $($field),* })? => Self::$variant
                        $(($(Stores::store($value)),*))? $({ $($field: Stores::store($field)),* })?,
                )*}
            }

            fn restore(self) -> $live {
                type Live = $live;
                match self {$(
                    Self::$variant $(($($value),*))? $({ $($field),* })? => Live::$variant
                        $(($($value.restore()),*))? $({ $($field: $field.restore()),* })?,
                )*}
            }
        }
    )*};
}

/// `stored type => Live`, for a `Live` that wraps one value.
macro_rules! stored_wrapper {
    ($($stored:ty => $live:path;)*) => {$(
        impl Stores<$live> for $stored {
            fn store(live: &$live) -> Self {
                Stores::store(&live.0)
            }

            fn restore(self) -> $live {
                $live(Stores::restore(self))
            }
        }
    )*};
}
pub(super) use {stored_enum, stored_struct, stored_wrapper};

macro_rules! stored_as_it_is {
    ($($plain:ty),*) => {$(
        impl Stores<$plain> for $plain {
            fn store(live: &$plain) -> Self {
                live.clone()
            }

            fn restore(self) -> $plain {
                self
            }
        }
    )*};
}

stored_as_it_is!(bool, i32, u32, usize, f32, f64, String);

stored_wrapper! {
    [f32; 16] => Lanes;
}

impl<L, S: Stores<L>> Stores<Option<L>> for Option<S> {
    fn store(live: &Option<L>) -> Self {
        live.as_ref().map(S::store)
    }

    fn restore(self) -> Option<L> {
        self.map(S::restore)
    }
}

impl<L, S: Stores<L>> Stores<Vec<L>> for Vec<S> {
    fn store(live: &Vec<L>) -> Self {
        live.iter().map(S::store).collect()
    }

    fn restore(self) -> Vec<L> {
        self.into_iter().map(S::restore).collect()
    }
}

impl<L, S: Stores<L>, const N: usize> Stores<[L; N]> for [S; N] {
    fn store(live: &[L; N]) -> Self {
        live.each_ref().map(S::store)
    }

    fn restore(self) -> [L; N] {
        self.map(S::restore)
    }
}

impl<L, M, S: Stores<L>, T: Stores<M>> Stores<(L, M)> for (S, T) {
    fn store(live: &(L, M)) -> Self {
        (S::store(&live.0), T::store(&live.1))
    }

    fn restore(self) -> (L, M) {
        (self.0.restore(), self.1.restore())
    }
}

impl<L, S: Stores<L>> Stores<BTreeMap<String, L>> for BTreeMap<String, S> {
    fn store(live: &BTreeMap<String, L>) -> Self {
        live.iter().map(|(key, value)| (key.clone(), S::store(value))).collect()
    }

    fn restore(self) -> BTreeMap<String, L> {
        self.into_iter().map(|(key, value)| (key, value.restore())).collect()
    }
}

/// An array of numbers, whose last index runs fastest.
#[derive(Serialize, Deserialize)]
pub struct Numbers {
    dim: Vec<usize>,
    data: Vec<f64>,
}

impl<D: Dimension> Stores<Array<f64, D>> for Numbers {
    fn store(live: &Array<f64, D>) -> Self {
        Self { dim: live.shape().to_vec(), data: live.iter().copied().collect() }
    }

    fn restore(self) -> Array<f64, D> {
        let array = Array::from_shape_vec(self.dim, self.data).and_then(Array::into_dimensionality);
        array.expect("the checksum covers the shape")
    }
}
