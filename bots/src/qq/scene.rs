//! QQ's four kinds of chat, and how a [`Chat`] names each.

use crate::Chat;

#[derive(Clone, Copy)]
pub enum Scene<'a> {
    /// With the user's openid.
    Private(&'a str),
    Group(&'a str),
    /// A guild's channel.
    Channel(&'a str),
    /// A guild's direct messages, which have a guild id of their own.
    Direct(&'a str),
}

impl<'a> Scene<'a> {
    pub fn of(chat: &'a Chat) -> Self {
        match chat.id.split_once(':') {
            Some(("channel", id)) => Self::Channel(id),
            Some(("direct", id)) => Self::Direct(id),
            _ if chat.is_group => Self::Group(&chat.id),
            _ => Self::Private(&chat.id),
        }
    }

    pub fn chat(self) -> Chat {
        let (id, is_group) = match self {
            Self::Private(id) => (id.to_owned(), false),
            Self::Group(id) => (id.to_owned(), true),
            Self::Channel(id) => (format!("channel:{id}"), true),
            Self::Direct(id) => (format!("direct:{id}"), false),
        };
        Chat { id, topic: None, is_group }
    }

    pub fn is_guild(self) -> bool {
        matches!(self, Self::Channel(_) | Self::Direct(_))
    }

    /// The path of one of the chat's resources, in segments.
    pub fn path(self, resource: &'a str) -> Vec<&'a str> {
        match self {
            Self::Private(id) => vec!["v2", "users", id, resource],
            Self::Group(id) => vec!["v2", "groups", id, resource],
            Self::Channel(id) => vec!["channels", id, resource],
            Self::Direct(id) => vec!["dms", id, resource],
        }
    }
}
