//! The names of cache entries.

use serde::Serialize;

use crate::numeric::random::digest;

/// A kind of cache entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub enum Category {
    /// Distance matrices.
    Matrices,
    /// Weak learners, tuned in each fold of one seed.
    Learners,
    /// Super-learners, tuned or fitted in one fold.
    Ensembles,
    /// The scores under one shuffle of the labels.
    Permutations,
}

impl Category {
    /// Every category.
    pub const ALL: [Self; 4] =
        [Self::Matrices, Self::Learners, Self::Ensembles, Self::Permutations];

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Matrices => "matrices",
            Self::Learners => "learners",
            Self::Ensembles => "ensembles",
            Self::Permutations => "permutations",
        }
    }
}

/// The SHA-256 of everything that went into an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Key(Category, [u8; 32]);

impl Key {
    pub(crate) fn new(category: Category, inputs: &impl Serialize) -> Self {
        Self(category, digest(inputs))
    }

    /// The kind of entry.
    pub fn category(self) -> Category {
        self.0
    }
}
