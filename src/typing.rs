//! The text of the answers that are being written for the canvas.

use std::collections::BTreeMap;

use tokio::sync::watch;

use crate::models::{Listener, LiveText, ToolNews};
use crate::runs::RunId;
use crate::store::OwnerId;

pub type Texts = BTreeMap<RunId, (OwnerId, LiveText)>;

/// Marked whenever any of them changes.
pub type Typing = watch::Sender<Texts>;

/// Shows one turn's text, until it is dropped.
pub struct Typist {
    typing: Typing,
    run: RunId,
    pub text: LiveText,
}

impl Typist {
    pub fn new(typing: &Typing, owner: OwnerId, run: RunId) -> Self {
        let text = LiveText::default();
        typing.send_modify(|texts| drop(texts.insert(run, (owner, text.clone()))));
        Self { typing: typing.clone(), run, text }
    }

    fn announce(&self) {
        self.typing.send_modify(|_| {});
    }
}

impl Listener for Typist {
    fn hear(&self, more: &str) {
        self.text.hear(more);
        self.announce();
    }

    fn take_back(&self) -> bool {
        self.text.take_back();
        self.announce();
        true
    }

    fn tools(&self, news: ToolNews<'_>) {
        self.text.tools(news);
        self.announce();
    }
}

impl Drop for Typist {
    fn drop(&mut self) {
        self.typing.send_modify(|texts| drop(texts.remove(&self.run)));
    }
}
