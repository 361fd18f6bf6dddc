//! Buffers that start on a cache line, because a vector that straddles two loads at half speed.

use std::ops::{Deref, DerefMut};

use crate::Scalar;

const CACHE_LINE: usize = 64;

#[derive(Debug, Default)]
pub struct Aligned<T> {
    storage: Vec<T>,
    offset: usize,
}

impl<T: Scalar> Aligned<T> {
    pub fn zeros(length: usize) -> Self {
        let slack = CACHE_LINE / size_of::<T>();
        let mut storage = vec![T::zero(); length + slack];
        let offset = storage.as_ptr().align_offset(CACHE_LINE).min(slack);
        storage.truncate(offset + length);
        Self { storage, offset }
    }

    /// Becomes `length` zeros, and allocates only to grow.
    pub fn reset(&mut self, length: usize) {
        if self.offset + length <= self.storage.capacity() {
            self.storage.clear();
            self.storage.resize(self.offset + length, T::zero());
        } else {
            *self = Self::zeros(length);
        }
    }
}

impl<T: Scalar> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.storage[self.offset..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.offset..]
    }
}
