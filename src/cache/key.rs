//! The names of cache entries.

use std::fmt;

use serde::Serialize;

use crate::numeric::random::digest;

/// A kind of cache entry. Each has its own subfolder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub enum Section {
    /// Distance matrices.
    Matrices,
    /// Weak learners, tuned in each fold of one seed.
    Learners,
    /// Super-learners, tuned or fitted in one fold.
    Ensembles,
    /// The scores under one shuffle of the labels.
    Permutations,
    /// Data files, each under its own SHA-256.
    Downloads,
}

impl Section {
    /// Every section.
    pub const ALL: [Self; 5] =
        [Self::Matrices, Self::Learners, Self::Ensembles, Self::Permutations, Self::Downloads];

    /// The name of the subfolder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Matrices => "matrices",
            Self::Learners => "learners",
            Self::Ensembles => "ensembles",
            Self::Permutations => "permutations",
            Self::Downloads => "downloads",
        }
    }
}

/// The SHA-256 of everything that went into an entry, the code and its dependencies' versions included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Key(Section, [u8; 32]);

impl Key {
    pub(crate) fn new(section: Section, inputs: &impl Serialize) -> Self {
        Self(section, digest(&(env!("CODE_DIGEST"), inputs)))
    }

    pub(super) fn section(self) -> Section {
        self.0
    }

    /// Whether a file name could be a key's.
    pub(super) fn is_name(name: &str) -> bool {
        name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
