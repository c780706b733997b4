//! Finished work, addressed by content.

mod in_memory;
mod key;

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result};
use in_memory::InMemory;
pub use key::{Category, Key};

/// A place for entries. A key does not cover the code, so a store that outlives the process must.
pub trait Store: Send + Sync {
    /// The bytes of an entry, sound or not.
    fn size(&self, key: Key) -> Option<usize>;

    /// Fills `bytes` with an entry, and tells whether it is sound.
    fn read(&self, key: Key, bytes: &mut [u8]) -> bool;

    /// Keeps an entry.
    fn write(&self, key: Key, bytes: &[u8]) -> Result<()>;

    /// Gives up an entry that has served its purpose.
    fn remove(&self, key: Key);
}

/// Values in a [`Store`]. By default there is none, and nothing is kept.
#[derive(Clone, Default)]
pub struct Cache {
    store: Option<Arc<dyn Store>>,
    /// The kinds of entry that are kept.
    categories: Vec<Category>,
}

impl Cache {
    pub fn new(store: impl Store + 'static) -> Self {
        Self { store: Some(Arc::new(store)), categories: Category::ALL.to_vec() }
    }

    /// The same cache, for one kind of entry alone.
    pub fn only(&self, category: Category) -> Self {
        let mut cache = self.clone();
        cache.categories.retain(|&own| own == category);
        cache
    }

    /// The same cache or, without a store, one that holds some kinds of entry in memory until it is dropped.
    pub fn keeping(&self, categories: Vec<Category>) -> Self {
        match self.store {
            Some(_) => self.clone(),
            None => Self { categories, ..Self::new(InMemory::new()) },
        }
    }

    fn store_for(&self, key: Key) -> Option<&dyn Store> {
        self.store.as_deref().filter(|_| self.categories.contains(&key.category()))
    }

    /// Whether there is an entry, sound or not.
    pub fn has(&self, key: Key) -> bool {
        self.store_for(key).and_then(|store| store.size(key)).is_some()
    }

    /// The stored value, or else the computed one, which is then stored.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let value = compute()?;
        if let Some(store) = self.store_for(key) {
            store.write(key, &postcard::to_stdvec(&value).map_err(Error::failure)?)?;
        }
        Ok(value)
    }

    /// The stored value, if there is a sound one.
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        postcard::from_bytes(&self.read::<u8>(key)?).ok()
    }

    /// The stored numbers, if there are sound ones.
    pub fn read<T: bytemuck::Pod>(&self, key: Key) -> Option<Vec<T>> {
        let store = self.store_for(key)?;
        let mut values = vec![T::zeroed(); store.size(key)? / size_of::<T>()];
        store.read(key, bytemuck::cast_slice_mut(&mut values)).then_some(values)
    }

    /// Stores numbers.
    pub fn write<T: bytemuck::Pod>(&self, key: Key, values: &[T]) -> Result<()> {
        self.store_for(key).map_or(Ok(()), |store| store.write(key, bytemuck::cast_slice(values)))
    }

    /// Gives up an entry that has served its purpose.
    pub fn forget(&self, key: Key) {
        self.store_for(key).into_iter().for_each(|store| store.remove(key));
    }
}
