//! Fetches a message's files into the workspace, and makes of each what a model can take.

use std::sync::Arc;

use anyhow::{Error, Result};
use caravan_bots::{Attachment, MediaKind, SendError};
use futures_util::future::join_all;

use super::call::Call;
use crate::agent::{Prompts, prompt};
use crate::models::{Media, Order};
use crate::outbox::Place;
use crate::senses::{self, Percept};
use crate::text::{say, shorten};
use crate::{people, tools};

/// Telegram's albums have no more.
pub const MOST_FILES: usize = 10;
/// Of all a message's documents together. `read_file` gives the rest.
const MOST_CHARACTERS: usize = 24_000;
const LONGEST_NAME: usize = 60;

/// A message as a model is given it.
#[derive(Default)]
pub struct Intake {
    pub text: String,
    pub media: Vec<Arc<Media>>,
    pub is_spoken: bool,
}

impl From<String> for Intake {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Intake {
    /// Takes in one of so many files, and returns what the text is to say of it.
    pub fn attach(&mut self, prompts: &Prompts, path: &str, percept: Percept, files: usize) -> String {
        match percept {
            Percept::Text(text) | Percept::Speech(text) => {
                let text = tools::page(prompts, path, &text, 0, MOST_CHARACTERS / files);
                prompt!(prompts, "chat/upload-text", path = path, text = text)
            }
            Percept::Media(media) => {
                self.media.push(media);
                prompt!(prompts, "chat/upload", path = path)
            }
            Percept::Opaque => prompt!(prompts, "chat/upload", path = path),
        }
    }
}

/// The error is the reply, when there is nothing for a model to work on.
pub async fn take_in(call: &Call) -> Result<Intake, String> {
    let (prompts, language) = (&call.chats.prompts, call.language());
    let (text, files) =
        call.message().map(|message| (message.text.clone(), &message.attachments[..])).unwrap_or_default();
    if files.len() > MOST_FILES {
        return Err(say!(language, "media-too-many", limit = MOST_FILES));
    }
    let (mut intake, mut parts, mut troubles) = (Intake::default(), vec![text], Vec::new());
    for (file, taken) in
        files.iter().zip(join_all(files.iter().enumerate().map(|(place, file)| take(call, place, file))).await)
    {
        intake.is_spoken |= file.kind == MediaKind::Audio && taken.is_ok();
        parts.push(match taken {
            Ok((_, Percept::Speech(words))) if file.kind == MediaKind::Audio && !words.trim().is_empty() => words,
            Ok((path, percept)) => intake.attach(prompts, &path, percept, files.len()),
            Err(error) => {
                troubles.push(say!(language, "media-failed", name = name_of(file), cause = format!("{error:#}")));
                prompt!(prompts, "chat/upload-failed")
            }
        });
    }
    if troubles.len() == files.len() {
        return Err(troubles.join("\n"));
    }
    if !troubles.is_empty() {
        let _ = call.chats.outbox.send(call.letter(troubles.join("\n")).at(Place::Interim)).await;
    }
    Ok(Intake { text: parts.join("\n").trim().to_owned(), ..intake })
}

/// Fit to be part of a path. The end of a long one is kept, for its extension.
fn name_of(file: &Attachment) -> String {
    let name = file.name.clone().unwrap_or_else(|| format!("{:?}", file.kind).to_lowercase());
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let name = shorten(stem, LONGEST_NAME) + &shorten(extension, 10);
    name.replace(|each: char| !each.is_alphanumeric() && !"._-".contains(each), "_")
}

pub async fn download(call: &Call, file: &Attachment) -> Result<Vec<u8>> {
    let channel = call.bot.courier.channel();
    let bytes = match channel.download(file).await {
        Err(SendError::Retry(_) | SendError::MayHaveArrived(_)) => channel.download(file).await,
        first => first,
    };
    bytes.map_err(Error::msg)
}

async fn take(call: &Call, place: usize, file: &Attachment) -> Result<(String, Percept)> {
    let (chats, bytes) = (&call.chats, Arc::new(download(call, file).await?));
    let extension = infer::get(&bytes).filter(|_| file.name.is_none()).map(|kind| format!(".{}", kind.extension()));
    let path = format!("uploads/{}-{place}-{}{}", call.entry.id, name_of(file), extension.unwrap_or_default());
    let workspace =
        chats.memory.workspaces.open(&chats.store.read(|reader| people::known(reader, call.owner())).await?)?;
    let (name, content) = (path.clone(), Arc::clone(&bytes));
    tokio::task::spawn_blocking(move || workspace.write(&name, &content)).await??;
    let percept =
        senses::perceive(chats, &Order::alone(call.owner(), "transcription"), call.language(), &path, &bytes).await?;
    Ok((path, percept))
}
