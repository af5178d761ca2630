//! `/help`, `/start`, and the greeting to a new group or a bare mention.

use super::{Command, NAMES};
use crate::buttons::Action;
use crate::chat::call::Call;
use crate::store;
use crate::text::say;

pub async fn show(call: &Call, is_welcome: bool) -> store::Result<()> {
    let language = call.language();
    let is_private = !call.route().chat.is_group;
    let mut lines = vec![match is_welcome {
        true if call.is_operator && is_private => say!(language, "welcome-operator"),
        _ if is_private => say!(language, "help-private"),
        _ => say!(language, "help-group"),
    }];
    lines.push(String::new());
    let offered = NAMES.into_iter().filter(|(_, command)| call.is_operator || !command.is_for_operator());
    lines.extend(offered.filter_map(|(name, command)| Some(format!("/{name} — {}", command.summary(language)?))));
    let buttons = vec![
        vec![
            Action::Do(Command::Oasis).button(&say!(language, "button-panel")),
            Action::Do(Command::Team).button(&say!(language, "button-team")),
        ],
        vec![
            Action::Do(Command::Rule).button(&say!(language, "button-rules")),
            Action::Do(Command::Status).button(&say!(language, "button-status")),
        ],
    ];
    call.send(call.letter(lines.join("\n")).with_buttons(buttons)).await
}

pub async fn greet(call: &Call, hears_mentions: bool) -> store::Result<()> {
    let language = call.language();
    let mut text =
        if call.route().chat.is_group { say!(language, "help-group") } else { say!(language, "help-private") };
    if !hears_mentions {
        text += &format!("\n\n{}", say!(language, "privacy-mode"));
    }
    call.reply(text).await
}
