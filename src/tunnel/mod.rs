//! The way in from the internet: whether it is wanted, whether it works, and its address.

mod cloudflared;
mod keeper;

use tokio::sync::watch;
use url::Url;

pub use self::keeper::{keep, point_webhooks};
use crate::config::CanvasSettings;
use crate::text::{Language, say};

#[derive(Clone, Default, PartialEq)]
pub enum State {
    /// This process is no gateway.
    #[default]
    Unkept,
    Off,
    Starting,
    Up(Url),
    Retrying(Fault),
    /// It never worked, and is off again.
    Failed(Fault),
}

#[derive(Clone, PartialEq)]
pub enum Fault {
    Missing(String),
    NoPort(String),
    /// Each with cloudflared's last complaint.
    Ended(Option<String>),
    Unready(Option<String>),
}

impl State {
    pub fn is_wanted(&self) -> bool {
        matches!(self, Self::Starting | Self::Up(_) | Self::Retrying(_))
    }

    pub fn url(&self) -> Option<&Url> {
        if let Self::Up(url) = self { Some(url) } else { None }
    }

    /// As Markdown.
    pub fn describe(&self, language: Language) -> String {
        match self {
            Self::Unkept => say!(language, "canvas-not-served"),
            Self::Off => say!(language, "tunnel-off"),
            Self::Starting => say!(language, "tunnel-starting"),
            Self::Up(url) => say!(language, "tunnel-up", url = url.as_str()),
            Self::Retrying(fault) => format!("{} {}", say!(language, "tunnel-retrying"), fault.explain(language)),
            Self::Failed(fault) => format!("{} {}", say!(language, "tunnel-failed"), fault.explain(language)),
        }
    }
}

impl Fault {
    pub fn explain(&self, language: Language) -> String {
        let (cause, words) = match self {
            Self::Missing(program) => return say!(language, "tunnel-missing", program = program),
            Self::NoPort(cause) => return say!(language, "tunnel-no-port", cause = cause),
            Self::Ended(words) => (say!(language, "tunnel-ended"), words),
            Self::Unready(words) => (say!(language, "tunnel-unready"), words),
        };
        words.iter().fold(cause, |cause, words| format!("{cause} {}", say!(language, "tunnel-said", words = words)))
    }
}

pub struct Tunnel {
    pub settings: CanvasSettings,
    state: watch::Sender<State>,
}

impl Tunnel {
    pub fn new(settings: &CanvasSettings) -> Self {
        Self { settings: settings.clone(), state: watch::Sender::default() }
    }

    pub fn state(&self) -> watch::Ref<'_, State> {
        self.state.borrow()
    }

    /// Returns once it works, or is known not to.
    pub async fn start(&self) -> State {
        self.change(|state| matches!(state, State::Off | State::Failed(_)), State::Starting);
        let mut states = self.state.subscribe();
        states.wait_for(|state| *state != State::Starting).await.map(|state| state.clone()).unwrap_or_default()
    }

    pub fn stop(&self) -> State {
        self.change(|state| *state != State::Unkept, State::Off);
        self.state().clone()
    }

    fn change(&self, from: impl Fn(&State) -> bool, to: State) {
        self.state.send_if_modified(|state| from(state) && std::mem::replace(state, to.clone()) != to);
    }

    /// What the keeper has found, unless the tunnel has been closed since.
    fn report(&self, found: State) {
        self.change(State::is_wanted, found);
    }
}
