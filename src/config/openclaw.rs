//! The operator's OpenClaw, whose agents can be a workflow's experts.

use std::collections::HashMap;
use std::path::PathBuf;

use url::Url;

use super::layer::Variables;
use super::values::{self, Parsed};

const USUAL_URL: &str = "http://127.0.0.1:18789";

#[derive(Clone, Default)]
pub struct OpenClawSettings {
    pub url: Option<Url>,
    pub key: Option<String>,
    /// Where an older OpenClaw lists its sessions.
    pub sessions_file: Option<PathBuf>,
    /// Who may use it besides the operator: platform ids, user names, or `everyone`.
    pub users: Vec<String>,
}

impl OpenClawSettings {
    pub(super) const KEYS: &[&str] = &["api_url", "api_key", "sessions_file", "users"];

    pub(super) fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        match key {
            "api_url" => self.url = Some(values::url(value)?),
            "api_key" => self.key = Some(values::secret(value)?),
            "sessions_file" => {
                let in_home = value.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
                self.sessions_file = Some(in_home.unwrap_or_else(|| value.into()));
            }
            _ => self.users = values::list(&value.to_lowercase()),
        }
        Ok(())
    }

    pub(super) fn resolve(given: &HashMap<String, String>, variables: &Variables) -> Parsed<Self> {
        let mut settings = Self::default();
        given.iter().try_for_each(|(key, value)| settings.set(key, value))?;
        match (&settings.url, &settings.key) {
            (None, Some(_)) => settings.url = Some(values::url(USUAL_URL)?),
            // Naming its address is the operator's yes to the token that OpenClaw itself reads.
            (Some(_), None) => settings.key = variables.get("OPENCLAW_GATEWAY_TOKEN").cloned(),
            _ => {}
        }
        Ok(settings)
    }

    /// `localhost` and `127.0.0.1` are two spellings of one place.
    pub fn is_at(&self, url: &Url) -> bool {
        let place = |url: &Url| url.origin().ascii_serialization().replace("//localhost:", "//127.0.0.1:");
        self.url.as_ref().is_some_and(|own| place(own) == place(url))
    }
}
