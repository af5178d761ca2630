//! The settings of tools, and of MCP servers.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use caravan_bots::net::Proxy;
use url::Url;

use super::layer::{Named, Variables};
use super::values::{self, Parsed};
use crate::text::tell;

const PLAYWRIGHT: &str = "@playwright/mcp@0.0.88";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Search {
    #[default]
    DuckDuckGo,
    Searxng,
    Brave,
}

#[derive(Clone, PartialEq)]
pub struct ToolSettings {
    pub timeout: Duration,
    /// In characters. More goes to a file.
    pub longest_output: usize,
    pub has_sandbox: bool,
    /// Each is `host` or `host:port`.
    pub private_hosts: Vec<String>,
    pub proxy: Proxy,
    pub search: Search,
    pub search_url: Option<Url>,
    pub search_key: Option<String>,
    pub bark_url: Option<Url>,
    /// Where to run a Bark server.
    pub bark_address: Option<SocketAddr>,
    pub(super) computer_use: bool,
    pub(super) stt_model: Option<String>,
    pub(super) tts_model: Option<String>,
    pub tts_voice: Option<String>,
    pub(super) embedding_model: Option<String>,
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(60),
            longest_output: 8000,
            has_sandbox: true,
            private_hosts: Vec::new(),
            proxy: Proxy::default(),
            search: Search::default(),
            search_url: None,
            search_key: None,
            bark_url: None,
            bark_address: None,
            computer_use: false,
            stt_model: None,
            tts_model: None,
            tts_voice: None,
            embedding_model: None,
        }
    }
}

impl ToolSettings {
    pub(super) const KEYS: &[&str] = &[
        "timeout_seconds",
        "output_characters",
        "sandbox",
        "private_hosts",
        "proxy",
        "search",
        "search_url",
        "search_key",
        "bark_url",
        "bark_port",
        "computer_use",
        "stt_model",
        "tts_model",
        "tts_voice",
        "embedding_model",
    ];

    pub(super) fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        const SEARCHES: [(&str, Search); 3] =
            [("duckduckgo", Search::DuckDuckGo), ("searxng", Search::Searxng), ("brave", Search::Brave)];
        match key {
            "timeout_seconds" => self.timeout = values::seconds(value)?,
            "output_characters" => self.longest_output = values::number(value, 200..=200_000)?,
            "sandbox" => self.has_sandbox = values::switch(value)?,
            "private_hosts" => self.private_hosts = values::names(&value.to_lowercase()),
            "proxy" => self.proxy = values::proxy(value)?,
            "search" => self.search = values::one_of(value, &SEARCHES)?,
            "search_url" => self.search_url = Some(values::url(value)?),
            "search_key" => self.search_key = Some(values::secret(value)?),
            "bark_url" => self.bark_url = Some(values::url(value)?),
            "bark_port" => self.bark_address = Some((Ipv4Addr::LOCALHOST, values::number(value, 1..=u16::MAX)?).into()),
            "computer_use" => self.computer_use = values::switch(value)?,
            "stt_model" => self.stt_model = Some(value.to_owned()),
            "tts_model" => self.tts_model = Some(value.to_owned()),
            "tts_voice" => self.tts_voice = Some(value.to_owned()),
            _ => self.embedding_model = Some(value.to_owned()),
        }
        Ok(())
    }

    /// The key that the chosen search still needs.
    pub(super) fn lacking(&self) -> Option<&'static str> {
        match self.search {
            Search::Searxng if self.search_url.is_none() => Some("search_url"),
            Search::Brave if self.search_key.is_none() => Some("search_key"),
            _ => None,
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct McpSettings {
    pub name: String,
    /// The program and its arguments, unless the server is at `url`.
    pub command: Vec<String>,
    pub url: Option<Url>,
    /// Variables for a program, or headers for an address.
    pub secrets: Vec<(String, String)>,
    /// Who may use it besides the operator: platform ids, user names, or `everyone`.
    pub users: Vec<String>,
    pub timeout: Option<Duration>,
    /// Its calls depend on each other, and what it holds is one owner's.
    pub is_browser: bool,
}

#[derive(Default)]
pub struct McpLayer {
    settings: McpSettings,
    arguments: Vec<String>,
    secrets: Named<String>,
}

impl McpLayer {
    pub const KEYS: &[&str] = &["command", "args", "env", "url", "headers", "users", "timeout_seconds"];

    pub fn set(&mut self, path: &[&str], value: &str) -> Parsed<()> {
        match path {
            ["command"] => self.settings.command = values::words(value),
            ["args"] => self.arguments = values::words(value),
            ["url"] => {
                self.settings.url =
                    Some(Url::parse(value).ok().filter(Url::has_host).map_or_else(|| values::url(value), Ok)?)
            }
            ["users"] => self.settings.users = values::list(&value.to_lowercase()),
            ["timeout_seconds"] => self.settings.timeout = Some(values::seconds(value)?),
            // Most programs look for capitals, and some for `http_proxy`.
            ["env", name] => {
                [name, name.to_uppercase().as_str()].iter().for_each(|name| value.clone_into(self.secrets.entry(name)))
            }
            ["headers", name] => value.clone_into(self.secrets.entry(name)),
            _ => return Err(tell!("config-wants-keys")),
        }
        Ok(())
    }

    /// Playwright's server, unless a command is given in its place.
    pub fn make_browser(&mut self) {
        self.settings.is_browser = true;
        if !self.settings.command.is_empty() || self.settings.url.is_some() {
            return;
        }
        let command = &mut self.settings.command;
        command.extend(["npx", "--yes", PLAYWRIGHT, "--headless", "--isolated"].map(str::to_owned));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let candidates = std::env::split_paths(&path)
            .flat_map(|folder| ["chromium", "chromium-browser"].map(|name| folder.join(name)));
        command.extend(
            candidates
                .filter(|program| program.is_file())
                .take(1)
                .map(|program| format!("--executable-path={}", program.display())),
        );
        // Chromium does not start as root with its own sandbox on.
        #[cfg(unix)]
        command.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".to_owned()));
    }

    pub fn resolve(mut self, name: String, variables: &Variables) -> Parsed<McpSettings> {
        if self.settings.command.is_empty() == self.settings.url.is_none() {
            return Err(tell!("config-command-or-url"));
        }
        self.settings.command.extend(self.arguments);
        let secrets =
            self.secrets.0.into_iter().map(|(name, value)| Ok((name, values::substitute(&value, variables)?)));
        Ok(McpSettings { name, secrets: secrets.collect::<Parsed<_>>()?, ..self.settings })
    }
}
