//! Outgoing calls. Styles travel as entities, so there is no markup to escape or to get wrong.

use serde::de::IgnoredAny;
use teloxide_core::Bot;
use teloxide_core::payloads::{EditMessageText, SendChatAction, SendMessage};
use teloxide_core::types::{
    self, ChatAction, ChatId, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, MessageEntity,
    MessageEntityKind, ReplyParameters, ThreadId, WebAppInfo,
};

use super::{api, errors, files, wire};
use crate::markdown::{Rich, Span, Style};
use crate::{Button, Chat, MessageId, Op, SendError};

/// A preview would have Telegram fetch any URL that a model writes, with whatever it put there.
const NO_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

pub async fn send(bot: &Bot, chat: &Chat, op: Op<'_>) -> Result<Option<MessageId>, SendError> {
    let chat_id = chat_id(chat)?;
    let message_thread_id = chat.topic.as_deref().and_then(message_id).map(ThreadId);
    match op {
        Op::Post { content, reply_to, .. } => {
            let reply = |id| ReplyParameters::new(id).allow_sending_without_reply();
            let request = SendMessage {
                message_thread_id,
                entities: Some(entities(content.text)),
                link_preview_options: Some(NO_PREVIEW),
                reply_parameters: reply_to.filter(|_| chat.is_group).and_then(message_id).map(reply),
                reply_markup: keyboard(content.buttons).map(Into::into),
                ..SendMessage::new(chat_id, &content.text.text)
            };
            let sent: wire::Sent = api::call(bot, request).await?;
            return Ok(Some(sent.message_id.to_string()));
        }
        Op::Edit { message, content } => {
            let request = EditMessageText {
                entities: Some(entities(content.text)),
                link_preview_options: Some(NO_PREVIEW),
                reply_markup: keyboard(content.buttons),
                ..EditMessageText::new(chat_id, message_id(message).ok_or(SendError::SendAnew)?, &content.text.text)
            };
            match api::call::<_, IgnoredAny>(bot, request).await {
                Err(error) if !errors::is_not_modified(&error) => return Err(error),
                _ => {}
            }
        }
        Op::Draft { id, text } => {
            let (entities, text) = (entities(text), text.text.clone());
            let request =
                api::SendMessageDraft { chat_id, message_thread_id, draft_id: id, text, entities, can_stop: true };
            api::call::<_, IgnoredAny>(bot, request).await?;
        }
        Op::Media(media) => return files::upload(bot, chat, media).await,
        Op::Finish { .. } => return Err(SendError::Unsupported),
        Op::Typing => {
            let request = SendChatAction { message_thread_id, ..SendChatAction::new(chat_id, ChatAction::Typing) };
            api::call::<_, IgnoredAny>(bot, request).await?;
        }
    }
    Ok(None)
}

pub fn chat_id(chat: &Chat) -> Result<ChatId, SendError> {
    chat.id.parse().map(ChatId).map_err(|_| SendError::ChatGone(format!("{} is not a Telegram chat", chat.id)))
}

fn message_id(id: &str) -> Option<types::MessageId> {
    id.parse().ok().map(types::MessageId)
}

fn keyboard(rows: &[Vec<Button>]) -> Option<InlineKeyboardMarkup> {
    let button = |Button { label, action, app }: &Button| match app.clone() {
        Some(url) => InlineKeyboardButton::web_app(label, WebAppInfo { url }),
        None => InlineKeyboardButton::callback(label, action),
    };
    (!rows.is_empty()).then(|| InlineKeyboardMarkup::new(rows.iter().map(|row| row.iter().map(button))))
}

fn entities(rich: &Rich) -> Vec<MessageEntity> {
    let units = |text: &str| text.encode_utf16().count();
    let (mut counted, mut offset) = (0, 0);
    let entity = |span: &Span| {
        offset += units(&rich.text[counted..span.range.start]);
        counted = span.range.start;
        let kind = match span.style.clone() {
            Style::Bold => MessageEntityKind::Bold,
            Style::Italic => MessageEntityKind::Italic,
            Style::Strike => MessageEntityKind::Strikethrough,
            Style::Code => MessageEntityKind::Code,
            Style::CodeBlock { language } => MessageEntityKind::Pre { language },
            Style::Link(url) => MessageEntityKind::TextLink { url },
            Style::Quote => MessageEntityKind::Blockquote,
        };
        MessageEntity::new(kind, offset, units(&rich.text[span.range.clone()]))
    };
    rich.spans.iter().map(entity).collect()
}
