//! Streaming in one-to-one chats. Each frame must begin with the last, and a stream that is not closed is taken back.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use super::Qq;
use super::scene::Scene;
use super::send::{self, Passive};
use super::wire::Sent;
use crate::markdown::{Rich, Style};
use crate::{Content, MessageId, SendError, Stamp};

const RUNNING: u8 = 1;
const DONE: u8 = 10;

/// By draft. A stream is locked while one of its frames is on the way, since they are numbered.
#[derive(Default)]
pub struct Streams(Mutex<HashMap<u64, Arc<tokio::sync::Mutex<Stream>>>>);

struct Stream {
    stamp: Stamp,
    is_markdown: bool,
    /// QQ's name for it, once the first frame is taken.
    id: Option<String>,
    frames: u32,
    sent: String,
    /// A closing frame left, and no response came.
    may_be_closed: bool,
}

#[derive(Serialize)]
struct StreamFrame<'a> {
    input_mode: &'static str,
    input_state: u8,
    content_type: &'static str,
    content_raw: &'a str,
    index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_msg_id: Option<&'a str>,
    #[serde(flatten)]
    passive: Passive<'a>,
}

impl Qq {
    pub(super) async fn stream(
        &self,
        scene: Scene<'_>,
        draft: u64,
        text: &Rich,
        stamp: Option<&Stamp>,
    ) -> Result<(), SendError> {
        let stamp = stamp.ok_or(SendError::Unsupported)?.clone();
        let is_markdown = !self.no_markdown.holds();
        let fresh = Stream { stamp, is_markdown, id: None, frames: 0, sent: String::new(), may_be_closed: false };
        let stream = Arc::clone(self.streams.0.lock().entry(draft).or_insert_with(|| Arc::new(fresh.into())));
        let mut stream = stream.lock().await;
        let written = send::write(scene, text, stream.is_markdown);
        // A code block that may go on is left open.
        let in_code = text
            .spans
            .iter()
            .any(|span| matches!(span.style, Style::CodeBlock { .. }) && span.range.end == text.text.len());
        let written =
            written.rsplit_once('\n').filter(|_| in_code && stream.is_markdown).map_or(&*written, |(open, _)| open);
        if written.len() <= stream.sent.len() || !written.starts_with(&stream.sent) {
            return Ok(());
        }
        let sent = self.send_frame(scene, &stream, written, RUNNING).await?;
        stream.id = stream.id.take().or(sent.id);
        (stream.frames, stream.sent) = (stream.frames + 1, written.to_owned());
        Ok(())
    }

    /// Closes the draft's stream, in `content` if it can.
    pub(super) async fn finish_stream(
        &self,
        scene: Scene<'_>,
        draft: u64,
        content: Content<'_>,
    ) -> Result<Option<MessageId>, SendError> {
        let shared = self.streams.0.lock().remove(&draft).ok_or(SendError::Unsupported)?;
        let mut stream = shared.lock().await;
        if stream.frames == 0 {
            return Err(SendError::Unsupported);
        }
        let written = send::write(scene, content.text, stream.is_markdown);
        if content.buttons.is_empty() && written.starts_with(&stream.sent) {
            let again = match self.send_frame(scene, &stream, &written, DONE).await {
                Ok(sent) => return Ok(sent.quoted_as().or(stream.id.take())),
                // A stream closes only once, so trying again cannot double it.
                Err(SendError::MayHaveArrived(why)) => {
                    stream.may_be_closed = true;
                    Some(SendError::Retry(why))
                }
                Err(error @ (SendError::Retry(_) | SendError::DropLinks | SendError::Split)) => Some(error),
                Err(SendError::Refused(_) | SendError::StampUsed) if stream.may_be_closed => {
                    return Ok(stream.id.take());
                }
                Err(_) => None,
            };
            if let Some(error) = again {
                self.streams.0.lock().insert(draft, Arc::clone(&shared));
                return Err(error);
            }
        }
        // The whole text follows as a message, so nothing rests on this.
        let _ = self.send_frame(scene, &stream, &format!("{} …", stream.sent), DONE).await;
        Err(SendError::Unsupported)
    }

    async fn send_frame(&self, scene: Scene<'_>, stream: &Stream, text: &str, state: u8) -> Result<Sent, SendError> {
        if text.chars().count() > send::LONGEST_CONTENT {
            return Err(SendError::Split);
        }
        let frame = StreamFrame {
            input_mode: "replace",
            input_state: state,
            content_type: if stream.is_markdown { "markdown" } else { "text" },
            content_raw: text,
            index: stream.frames,
            stream_msg_id: stream.id.as_deref(),
            passive: Passive::new(scene, &stream.stamp),
        };
        let sent = self.api.post(&scene.path("stream_messages"), &frame).await;
        if matches!(sent, Err(SendError::SendPlain)) {
            self.no_markdown.learn();
        }
        sent
    }
}
