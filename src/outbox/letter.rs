//! One outgoing message, as features write it.

use caravan_bots::{Keyboard, MediaKind, MessageId};
use serde::{Deserialize, Serialize};

use super::budget::Claim;
use crate::route::Route;
use crate::runs::RunId;

#[derive(Clone, Serialize, Deserialize)]
pub struct Letter {
    pub route: Route,
    pub markdown: String,
    pub buttons: Keyboard,
    pub place: Place,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    New,
    /// Over this message, where the channel can edit.
    Over(MessageId),
    /// A new message, which this run's progress then edits.
    Card(RunId),
    /// Over whatever shows this run's progress, which ends here.
    Closing(RunId),
    /// A new message on the way to a result, such as a question for the operator.
    Interim,
    /// A new message that answers nobody, and is worthless later.
    Aside,
    /// Says why an earlier letter did not arrive.
    Excuse,
    /// A QR code of a link that the chat refused.
    Picture(String),
    /// A copy that is kept under the name `copy` until it has gone.
    File {
        kind: MediaKind,
        name: String,
        copy: String,
    },
}

impl Letter {
    pub fn new(route: &Route, markdown: String) -> Self {
        Self { route: route.clone(), markdown, buttons: Keyboard::new(), place: Place::New }
    }

    pub fn with_buttons(self, buttons: Keyboard) -> Self {
        Self { buttons, ..self }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }
}

impl Place {
    pub(super) fn claim(&self) -> Claim {
        match self {
            Self::New | Self::Over(_) | Self::Closing(_) | Self::Excuse => Claim::Result,
            Self::Interim | Self::File { .. } => Claim::Interim,
            Self::Card(_) | Self::Aside | Self::Picture(_) => Claim::Aside,
        }
    }

    /// Whether what the chat refuses of such a letter is made up for by further ones.
    pub(super) fn is_followed_up(&self) -> bool {
        matches!(self, Self::New | Self::Interim | Self::Over(_) | Self::Closing(_) | Self::File { .. })
    }
}
