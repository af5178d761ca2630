//! The built web app: the copy in the binary, or a folder that the operator has named.

use std::borrow::Cow;
use std::path::PathBuf;

use cap_std::fs::Dir;

use crate::text::{Language, say};

/// By path. `build.rs` leaves it empty where the canvas cannot be built.
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/canvas.rs"));

pub struct Files(pub(super) Option<PathBuf>);

impl Files {
    pub const INDEX: &str = "index.html";

    pub fn get(&self, path: &str) -> Option<Cow<'static, [u8]>> {
        match &self.0 {
            Some(folder) => {
                Dir::open_ambient_dir(folder, cap_std::ambient_authority()).ok()?.read(path).ok().map(Cow::Owned)
            }
            None => EMBEDDED.iter().find(|(name, _)| *name == path).map(|(_, bytes)| Cow::Borrowed(*bytes)),
        }
    }

    /// Why there is no canvas to serve, and the cure.
    pub fn lack(&self, language: Language) -> Option<String> {
        self.get(Self::INDEX).is_none().then(|| match &self.0 {
            Some(folder) => say!(language, "canvas-no-index", path = folder.display().to_string()),
            None => say!(language, "canvas-unbuilt"),
        })
    }
}
