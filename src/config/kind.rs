//! The kinds of bot, and the settings that each takes.

use super::layer::name_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Telegram,
    Qq,
    OneBot,
}

const COMMON_KEYS: [&str; 6] = ["kind", "allowed_users", "agent", "team", "proxy", "timeout_seconds"];

impl Kind {
    pub const ALL: [Self; 3] = [Self::Telegram, Self::Qq, Self::OneBot];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    /// Also the name of the bot that variables set.
    pub fn name(self) -> &'static str {
        match self {
            Self::Telegram => "telegram",
            Self::Qq => "qq",
            Self::OneBot => "onebot",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Telegram => "Telegram",
            Self::Qq => "QQ",
            Self::OneBot => "OneBot",
        }
    }

    pub(super) fn keys(self) -> Vec<&'static str> {
        let own: &[&str] = match self {
            Self::Telegram => &["token", "api_url", "webhook"],
            Self::Qq => &[
                "app_id",
                "secret",
                "api_url",
                "webhook",
                "private_window_seconds",
                "private_replies",
                "group_window_seconds",
                "group_replies",
            ],
            Self::OneBot => &["token", "url"],
        };
        [own, &COMMON_KEYS].concat()
    }

    /// What to call one of a bot's settings in advice.
    pub fn setting(self, bot: &str, key: &str) -> String {
        name_of(&["bots", bot, key])
    }
}
