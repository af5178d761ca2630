//! What each Bot API failure calls for.

use teloxide_core::{ApiError, RequestError};

use crate::{SendError, Trouble, net};

const NOT_MODIFIED: &str = "message is not modified";

pub fn classify(error: RequestError) -> SendError {
    match error {
        RequestError::RetryAfter(wait) => SendError::Wait(wait.duration()),
        RequestError::MigrateToChatId(id) => SendError::Moved(id.to_string()),
        RequestError::Network(error) => net::send_error(error),
        // The body is some proxy's page, which may quote the URL and so the token.
        RequestError::InvalidJson { raw, .. } if raw.contains("504 Gateway") => {
            SendError::MayHaveArrived("a proxy gave up waiting for the Bot API".to_owned())
        }
        RequestError::InvalidJson { .. } => SendError::Retry("the response was not the Bot API's".to_owned()),
        RequestError::Io(error) => SendError::Retry(error.to_string()),
        RequestError::Api(ApiError::InvalidToken) => SendError::Blocked(Trouble::Credentials),
        RequestError::Api(ApiError::Unknown(description)) => by_description(description),
        RequestError::Api(known) => by_description(known.to_string()),
    }
}

/// teloxide drops the status code and knows only some descriptions, so the words decide.
pub fn by_description(description: String) -> SendError {
    let words = description.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    if words.starts_with("unauthorized") {
        SendError::Blocked(Trouble::Credentials)
    } else if says(&["terminated by other"]) {
        SendError::Blocked(Trouble::Rival)
    } else if says(&["webhook is active"]) {
        SendError::Blocked(Trouble::HasWebhook)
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
