//! A value that a reload of the settings replaces.

use std::sync::Arc;

use parking_lot::RwLock;

/// Its clones share the value. Whoever has taken one keeps it, so work ends as it began.
#[derive(Clone, Default)]
pub struct Current<T>(Arc<RwLock<T>>);

impl<T: Clone> Current<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(RwLock::new(value)))
    }

    pub fn get(&self) -> T {
        self.0.read().clone()
    }

    /// Returns the one before.
    pub fn replace(&self, value: T) -> T {
        std::mem::replace(&mut self.0.write(), value)
    }
}
