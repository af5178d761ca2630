//! The commands: their names and their menu. A module below serves each.

pub mod canvas;
pub mod control;
pub mod help;
pub mod jobs;
pub mod link;
mod make;
pub mod memory;
pub mod model;
pub mod oasis;
pub mod offers;
pub mod people;
pub mod rule;
pub mod sessions;
pub mod settings;
pub mod status;
pub mod team;
pub mod world;

use caravan_bots::MenuItem;

pub use crate::buttons::Command;
use crate::text::{Language, first_word, plain, say};

/// In the menu's order.
const NAMES: [(&str, Command); 22] = [
    ("oasis", Command::Oasis),
    ("team", Command::Team),
    ("world", Command::World),
    ("rule", Command::Rule),
    ("remind", Command::Remind),
    ("jobs", Command::Jobs),
    ("canvas", Command::Canvas),
    ("memory", Command::Memory),
    ("new", Command::New),
    ("sessions", Command::Sessions),
    ("stop", Command::Stop),
    ("retry", Command::Retry),
    ("steer", Command::Steer),
    ("status", Command::Status),
    ("model", Command::Model),
    ("cost", Command::Cost),
    ("settings", Command::Settings),
    ("link", Command::Link),
    ("invite", Command::Invite),
    ("people", Command::People),
    ("help", Command::Help),
    ("start", Command::Start),
];

impl Command {
    pub(super) fn name(self) -> &'static str {
        NAMES.iter().find(|(_, command)| *command == self).map_or("", |(name, _)| name)
    }

    /// `None` for a command that no menu shows.
    fn summary(self, language: Language) -> Option<String> {
        Some(match self {
            Self::Oasis => say!(language, "about-oasis"),
            Self::Team => say!(language, "about-team"),
            Self::Canvas => say!(language, "about-canvas"),
            Self::World => say!(language, "about-world"),
            Self::Rule => say!(language, "about-rule"),
            Self::Remind => say!(language, "about-remind"),
            Self::Jobs => say!(language, "about-jobs"),
            Self::Memory => say!(language, "about-memory"),
            Self::Sessions => say!(language, "about-sessions"),
            Self::New => say!(language, "about-new"),
            Self::Stop => say!(language, "about-stop"),
            Self::Retry => say!(language, "about-retry"),
            Self::Steer => say!(language, "about-steer"),
            Self::Status => say!(language, "about-status"),
            Self::Model => say!(language, "about-model"),
            Self::Cost => say!(language, "about-cost"),
            Self::Settings => say!(language, "about-settings"),
            Self::Link => say!(language, "about-link"),
            Self::Invite => say!(language, "about-invite"),
            Self::People => say!(language, "about-people"),
            Self::Help => say!(language, "about-help"),
            Self::Start => return None,
        })
    }

    fn is_for_operator(self) -> bool {
        matches!(self, Self::Invite | Self::People)
    }
}

/// A command and its text. Anything else that starts with a slash is an ordinary message.
pub fn parse(text: &str) -> Option<(Command, &str)> {
    let (word, text) = slashed(text)?;
    NAMES.into_iter().find(|(name, _)| *name == word).map(|(_, command)| (command, text))
}

/// The word behind a leading slash, in lower case, and what follows it.
fn slashed(text: &str) -> Option<(String, &str)> {
    // A Chinese keyboard types `／` or `、` for the slash.
    text.trim().strip_prefix(['/', '／', '、']).map(first_word)
}

pub fn menu() -> Vec<MenuItem> {
    let items = Language::ALL.into_iter().flat_map(|language| {
        NAMES.into_iter().filter_map(move |(name, command)| {
            let code = (language != Language::default()).then(|| language.code());
            Some(MenuItem { command: name, description: plain(&command.summary(language)?), language: code })
        })
    });
    items.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_messages() {
        use crate::{agent, buttons, models, openclaw, people, schedule, teams};
        let samples = [
            "/team set Budget： “5”",
            "／ＯＡＳＩＳ为什么",
            "/start ABCD2345",
            "、rule - a\n* b",
            "/team acp 'my agent' --x",
            "/settings UTC+8",
            r#"/new {"team":{"bind":[1,true]}}"#,
        ];
        crate::fuzz::fuzz(&samples, |message| {
            let (command, text) = parse(message).map_or((None, message), |(command, text)| (Some(command), text));
            assert!(message.trim_end().ends_with(text.trim_end()));
            assert!(agent::rules::split(text).iter().all(|rule| !rule.is_empty() && !rule.contains('\n')));
            assert!(openclaw::own_words(text).is_none_or(|words| text.contains(words)));
            if let Some(action) = buttons::Action::parse(text) {
                assert!(buttons::Action::parse(&action.button("").action).is_some());
            }
            let _ = (people::invitations::Code::in_message(message), models::routing::classify(text));
            let _ = (schedule::zones::find(text), teams::runtimes::Runtime::named(text));
            command.is_some()
        });
    }
}
