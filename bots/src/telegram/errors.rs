//! What each Bot API failure calls for.

use teloxide_core::{ApiError, RequestError};

use crate::{ChannelError, SendError, net};

const NOT_MODIFIED: &str = "message is not modified";

pub fn classify(error: RequestError) -> SendError {
    match error {
        RequestError::RetryAfter(wait) => SendError::Wait(wait.duration()),
        RequestError::MigrateToChatId(id) => SendError::Moved(id.to_string()),
        RequestError::Network(error) if error.is_connect() => SendError::Retry(net::cause(&error)),
        RequestError::Network(error) => SendError::MayHaveArrived(net::cause(&error)),
        // The body is some proxy's page, which may quote the URL and so the token.
        RequestError::InvalidJson { .. } => SendError::Retry("the response was not the Bot API's".to_owned()),
        RequestError::Io(error) => SendError::Retry(error.to_string()),
        RequestError::Api(ApiError::InvalidToken) => SendError::Unauthorized,
        RequestError::Api(ApiError::Unknown(description)) => by_description(description),
        RequestError::Api(known) => by_description(known.to_string()),
    }
}

/// teloxide drops the status code and knows only some descriptions, so the words decide.
fn by_description(description: String) -> SendError {
    let words = description.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    if words.starts_with("unauthorized") {
        SendError::Unauthorized
    } else if says(&["is too long", "message_too_long", "entities_too_long", "entity too large"]) {
        SendError::Split
    } else if says(&["entities", "entity"]) {
        SendError::SendPlain
    } else if says(&["message to edit not found", "message can't be edited"]) {
        SendError::SendAnew
    } else if says(&["textdraft_peer_invalid", "method not found"]) {
        SendError::Unsupported
    } else if says(&["button_"]) {
        SendError::DropButtons(description)
    } else if says(&["forbidden:", "thread not found", "chat not found", "not enough rights", "topic_closed"]) {
        SendError::ChatGone(description)
    } else if words.starts_with("bad request") {
        SendError::Refused(description)
    } else {
        SendError::Retry(description)
    }
}

pub fn is_not_modified(error: &SendError) -> bool {
    matches!(error, SendError::Refused(description) if description.to_lowercase().contains(NOT_MODIFIED))
}

pub fn to_channel_error(error: SendError) -> ChannelError {
    let cause = error.to_string();
    let advice = match error {
        SendError::Unauthorized => {
            let advice = "Telegram refused the bot token. Copy it again from @BotFather into TELEGRAM_BOT_TOKEN, \
                          or into the bot's `token` in caravan.yaml.";
            return ChannelError::Credentials(advice.to_owned());
        }
        _ if cause.contains("terminated by other") => {
            "Another program is receiving this bot's messages. Stop it, or give Caravan a bot of its own.".to_owned()
        }
        _ if cause.contains("webhook is active") => {
            "This bot has a webhook, so its messages go elsewhere. Remove it with the Bot API's deleteWebhook."
                .to_owned()
        }
        _ => format!("Telegram cannot be reached ({cause}). Check the network, or set TELEGRAM_PROXY."),
    };
    ChannelError::Unreachable(advice)
}
