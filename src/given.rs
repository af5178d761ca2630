//! A field that a person, a client or a model may have left out or got wrong.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

/// A wrong type does not cost the fields beside it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Given<T> {
    #[default]
    Absent,
    Is(T),
    #[serde(skip_serializing)]
    Wrong(IgnoredAny),
}

impl<T> Given<T> {
    pub fn known(self) -> Option<T> {
        if let Self::Is(value) = self { Some(value) } else { None }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}
