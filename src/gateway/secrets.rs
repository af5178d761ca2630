//! The gateway's own keys, which it makes if they are not set.

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use tokio::task::spawn_blocking;

use crate::config::{Home, HttpSettings, MADE_SECRETS};
use crate::people::credentials;

/// Names as `.env` has them, and values.
type Made = Vec<(&'static str, String)>;

/// Those that this process has made and not yet found in `.env`, so one that is taken out later is replaced.
#[derive(Default)]
pub struct Secrets(Made);

impl Secrets {
    /// Sets those that are not set. Returns the ones that are new.
    pub fn fill(&mut self, settings: &mut HttpSettings) -> Result<Made> {
        let mut made = Made::new();
        for (name, secret) in MADE_SECRETS.into_iter().zip([&mut settings.api_key, &mut settings.internal_token]) {
            match (&secret, self.0.iter().position(|(known, _)| *known == name)) {
                (Some(_), Some(place)) => drop(self.0.remove(place)),
                (Some(_), None) => {}
                (None, Some(place)) => *secret = Some(self.0[place].1.clone()),
                (None, None) => made.push((name, secret.insert(credentials::random_secret("sk-")?).clone())),
            }
        }
        Ok(made)
    }

    /// Saves them in `.env`, whether or not the result is awaited.
    pub fn keep(&mut self, home: &Home, made: Made) -> impl Future<Output = ()> + use<> {
        self.0.extend(made.iter().cloned());
        let (home, is_needed) = (home.clone(), !made.is_empty());
        let save = move || home.save_variables(&made).inspect_err(|error| tracing::warn!("{error:#}"));
        OptionFuture::from(is_needed.then(|| spawn_blocking(save))).map(drop)
    }
}
