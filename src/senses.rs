//! Turns a file into something that a configured model can take.

use std::sync::Arc;

use anyhow::{Error, Result, ensure};

use crate::config::facts::Medium;
use crate::documents::{self, Content, LARGEST_IMAGE};
use crate::models::{Media, Order};
use crate::services::Services;
use crate::text::{Language, plain, say};

/// What fits in every vendor's request, in base64.
const LARGEST_SOUND_OR_SCAN: usize = 14 << 20;

pub enum Percept {
    Text(String),
    /// The words of a recording.
    Speech(String),
    Media(Arc<Media>),
    /// Only a program can make anything of it.
    Opaque,
}

/// An error gives the cause and the cure, in `language`.
pub async fn perceive(
    services: &Services,
    order: &Order,
    language: Language,
    name: &str,
    bytes: &[u8],
) -> Result<Percept> {
    let models = &services.models;
    let media = |medium: Medium, mime: &str, most: usize, is_taken: bool, otherwise: String| {
        ensure!(is_taken, plain(&otherwise));
        ensure!(bytes.len() <= most, plain(&say!(language, "media-too-large", limit = most >> 10)));
        Ok(Percept::Media(Media::new(medium, mime, bytes)))
    };
    let surely_takes = |medium| models.chains.takes(medium) == Some(true);
    match documents::read(name, bytes).await? {
        Content::Text(text) => Ok(Percept::Text(text)),
        Content::Other => Ok(Percept::Opaque),
        // Most models take pictures, so one that we do not know is tried.
        Content::Image(mime) => media(
            Medium::Image,
            mime,
            LARGEST_IMAGE,
            models.chains.takes(Medium::Image) != Some(false),
            say!(language, "media-no-sight"),
        ),
        Content::Scan => media(
            Medium::Pdf,
            "application/pdf",
            LARGEST_SOUND_OR_SCAN,
            surely_takes(Medium::Pdf),
            say!(language, "media-no-scans"),
        ),
        Content::Sound(mime, extension) => match models.transcribe(order, extension, bytes).await {
            Some(words) => words.map(Percept::Speech).map_err(|setback| Error::msg(plain(&setback.explain(language)))),
            None => media(
                Medium::Audio,
                mime,
                LARGEST_SOUND_OR_SCAN,
                surely_takes(Medium::Audio),
                say!(language, "media-no-hearing"),
            ),
        },
    }
}
