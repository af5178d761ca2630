//! The settings that one source gives, and the names that they go by.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use super::bot::BotLayer;
use super::chains::{AgentLayer, ChainsLayer};
use super::facts::Facts;
use super::given::Given;
use super::provider::ProviderLayer;
use super::tools::{McpLayer, ToolSettings};
use super::values::{self, Parsed};
use super::{CanvasSettings, Caps, Class, OpenClawSettings, likely_meant};
use crate::text::tell;

/// Each variable, and the place in `caravan.yaml` that it stands for.
pub const VARIABLES: &[(&str, &[&str])] = &[
    ("LLM_PROVIDER", &["model", "provider"]),
    ("LLM_BASE_URL", &["model", "base_url"]),
    ("LLM_API", &["model", "api"]),
    ("LLM_API_KEY", &["model", "api_key"]),
    ("LLM_MODEL", &["model", "name"]),
    ("LLM_PROXY", &["model", "proxy"]),
    ("LLM_TIMEOUT_SECONDS", &["model", "timeout_seconds"]),
    ("LLM_FALLBACK_PROVIDER", &["fallback", "provider"]),
    ("LLM_FALLBACK_BASE_URL", &["fallback", "base_url"]),
    ("LLM_FALLBACK_API", &["fallback", "api"]),
    ("LLM_FALLBACK_API_KEY", &["fallback", "api_key"]),
    ("LLM_FALLBACK_MODEL", &["fallback", "name"]),
    ("LLM_FALLBACK_PROXY", &["fallback", "proxy"]),
    ("LLM_FALLBACK_TIMEOUT_SECONDS", &["fallback", "timeout_seconds"]),
    ("TELEGRAM_BOT_TOKEN", &["bots", "telegram", "token"]),
    ("TELEGRAM_ALLOWED_USERS", &["bots", "telegram", "allowed_users"]),
    ("TELEGRAM_API_URL", &["bots", "telegram", "api_url"]),
    ("TELEGRAM_WEBHOOK", &["bots", "telegram", "webhook"]),
    ("TELEGRAM_PROXY", &["bots", "telegram", "proxy"]),
    ("TELEGRAM_TIMEOUT_SECONDS", &["bots", "telegram", "timeout_seconds"]),
    ("QQ_APP_ID", &["bots", "qq", "app_id"]),
    ("QQ_BOT_SECRET", &["bots", "qq", "secret"]),
    ("QQ_ALLOWED_USERS", &["bots", "qq", "allowed_users"]),
    ("QQ_API_URL", &["bots", "qq", "api_url"]),
    ("QQ_WEBHOOK", &["bots", "qq", "webhook"]),
    ("QQ_PROXY", &["bots", "qq", "proxy"]),
    ("QQ_TIMEOUT_SECONDS", &["bots", "qq", "timeout_seconds"]),
    ("ONEBOT_URL", &["bots", "onebot", "url"]),
    ("ONEBOT_TOKEN", &["bots", "onebot", "token"]),
    ("ONEBOT_ALLOWED_USERS", &["bots", "onebot", "allowed_users"]),
    ("ONEBOT_PROXY", &["bots", "onebot", "proxy"]),
    ("ONEBOT_TIMEOUT_SECONDS", &["bots", "onebot", "timeout_seconds"]),
    ("CARAVAN_BIND", &["http", "bind"]),
    ("PORT_AGENT", &["http", "port"]),
    ("PORT_OASIS", &["http", "oasis_port"]),
    ("PORT_SCHEDULER", &["http", "scheduler_port"]),
    ("PORT_FRONTEND", &["http", "frontend_port"]),
    ("CARAVAN_API_KEY", &["http", "api_key"]),
    ("INTERNAL_TOKEN", &["http", "internal_token"]),
    ("CARAVAN_CANVAS_DIR", &["canvas", "folder"]),
    ("CARAVAN_HOSTS", &["canvas", "hosts"]),
    ("PUBLIC_DOMAIN", &["canvas", "public_domain"]),
    ("CARAVAN_TUNNEL", &["canvas", "tunnel"]),
    ("PORT_TUNNEL", &["canvas", "tunnel_port"]),
    ("CLOUDFLARED", &["canvas", "cloudflared"]),
    ("CLOUDFLARED_TOKEN", &["canvas", "tunnel_token"]),
    ("EXEC_TIMEOUT", &["tools", "timeout_seconds"]),
    ("MAX_OUTPUT_LENGTH", &["tools", "output_characters"]),
    ("SEARCH_PROVIDER", &["tools", "search"]),
    ("SEARCH_URL", &["tools", "search_url"]),
    ("SEARCH_API_KEY", &["tools", "search_key"]),
    ("BARK_URL", &["tools", "bark_url"]),
    ("PORT_BARK", &["tools", "bark_port"]),
    ("COMPUTER_USE", &["tools", "computer_use"]),
    ("STT_MODEL", &["tools", "stt_model"]),
    ("TTS_MODEL", &["tools", "tts_model"]),
    ("TTS_VOICE", &["tools", "tts_voice"]),
    ("EMBEDDING_MODEL", &["tools", "embedding_model"]),
    ("OPENCLAW_API_URL", &["openclaw", "api_url"]),
    ("OPENCLAW_API_KEY", &["openclaw", "api_key"]),
    ("OPENCLAW_SESSIONS_FILE", &["openclaw", "sessions_file"]),
    ("OPENCLAW_ALLOWED_USERS", &["openclaw", "users"]),
    ("CARAVAN_RUNTIME_USERS", &["teams", "users"]),
    ("CARAVAN_RUNTIME_ENV", &["teams", "env"]),
    ("CARAVAN_NATS_URL", &["nats", "url"]),
    ("CARAVAN_NATS_USER", &["nats", "user"]),
    ("CARAVAN_NATS_PASSWORD", &["nats", "password"]),
    ("CARAVAN_NATS_CREDS", &["nats", "credentials"]),
    ("CARAVAN_NATS_CA", &["nats", "authority"]),
    ("CARAVAN_NATS_CERT", &["nats", "certificate"]),
    ("CARAVAN_NATS_KEY", &["nats", "key"]),
    ("CARAVAN_NATS_LEASE_SECONDS", &["nats", "lease_seconds"]),
    ("CARAVAN_KEEP_HISTORY_DAYS", &["keep", "history_days"]),
    ("CARAVAN_KEEP_HISTORY_MEGABYTES", &["keep", "history_megabytes"]),
    ("CARAVAN_KEEP_DETAILS_DAYS", &["keep", "details_days"]),
    ("CARAVAN_KEEP_RUNS_DAYS", &["keep", "runs_days"]),
    ("CARAVAN_KEEP_SPEND_DAYS", &["keep", "spend_days"]),
    ("CARAVAN_STOP_SECONDS", &["stop_seconds"]),
    ("CARAVAN_RUN_DOLLARS", &["caps", "run_dollars"]),
    ("CARAVAN_DAY_DOLLARS", &["caps", "day_dollars"]),
    ("CARAVAN_RUN_TOKENS", &["caps", "run_tokens"]),
    ("CARAVAN_DAY_TOKENS", &["caps", "day_tokens"]),
];

const SECTIONS: &[&str] = &[
    "model",
    "fallback",
    "providers",
    "models",
    "routing",
    "agents",
    "preset",
    "failover",
    "caps",
    "tools",
    "mcp",
    "openclaw",
    "teams",
    "nats",
    "keep",
    "bots",
    "http",
    "canvas",
    "stop_seconds",
];
const HTTP_KEYS: &[&str] =
    &["bind", "port", "oasis_port", "scheduler_port", "frontend_port", "api_key", "internal_token"];
const PRESETS: [(&str, &str); 1] = [("eight-agents", include_str!("../../data/presets/eight-agents.yaml"))];

/// Every variable that is set, ours or not, for `${NAME}` and for vendors' own.
pub type Variables = HashMap<String, String>;

/// What to call a setting in advice: its variable, if it has one.
pub fn name_of(path: &[&str]) -> String {
    VARIABLES.iter().find(|(_, known)| *known == path).map_or_else(|| path.join("."), |(name, _)| (*name).to_owned())
}

/// Entries in the order that they were written.
#[derive(Clone)]
pub struct Named<T>(pub Vec<(String, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Named<T> {
    pub fn entry_or(&mut self, name: &str, new: impl FnOnce() -> T) -> &mut T {
        let place = self.0.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.0.push((name.to_owned(), new()));
            self.0.len() - 1
        });
        &mut self.0[place].1
    }

    pub fn entry(&mut self, name: &str) -> &mut T
    where
        T: Default,
    {
        self.entry_or(name, T::default)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, value)| value)
    }
}

/// What only `caravan.yaml` can say.
#[derive(Default)]
pub struct FileOnly {
    pub providers: Named<ProviderLayer>,
    pub facts: Named<Facts>,
    pub chains: ChainsLayer,
    pub preset: Option<&'static str>,
    pub probe_after: Option<Duration>,
    pub mcp: Named<McpLayer>,
}

#[derive(Default)]
pub struct Layer {
    pub model: ProviderLayer,
    pub fallback: ProviderLayer,
    pub bots: Named<BotLayer>,
    pub bind: Option<IpAddr>,
    /// By key.
    pub ports: HashMap<String, u16>,
    pub api_key: Option<String>,
    pub internal_token: Option<String>,
    /// By key: dollars or tokens.
    pub caps: HashMap<String, f64>,
    /// By key, checked but not yet read.
    pub tools: HashMap<String, String>,
    pub openclaw: HashMap<String, String>,
    pub canvas: HashMap<String, String>,
    pub teams: HashMap<String, String>,
    pub nats: HashMap<String, String>,
    pub keep: HashMap<String, String>,
    pub stop_within: Option<Duration>,
    pub variables: Variables,
    pub given: Given,
    pub file_only: FileOnly,
}

impl Layer {
    /// Refuses a key that means nothing under `parent`.
    pub fn check_key(&mut self, parent: &[&str], key: &str) -> Parsed<()> {
        let known = match parent {
            [] => SECTIONS.to_vec(),
            ["model" | "fallback"] => [&ProviderLayer::KEYS[..], &["name"]].concat(),
            // A vendor's name alone is a whole provider.
            ["providers"] => return values::name(key).map(|()| _ = self.file_only.providers.entry(key)),
            ["providers", _] => [&ProviderLayer::KEYS[..], &["models"]].concat(),
            ["models"] | ["agents", _, "keys"] | ["mcp", _, "env" | "headers"] => return Ok(()),
            ["models", _] => Facts::KEYS.to_vec(),
            ["routing"] => Class::ALL.map(Class::name).to_vec(),
            ["tools"] => ToolSettings::KEYS.to_vec(),
            ["openclaw"] => OpenClawSettings::KEYS.to_vec(),
            ["canvas"] => CanvasSettings::KEYS.to_vec(),
            ["teams"] => super::TeamSettings::KEYS.to_vec(),
            ["nats"] => super::NatsSettings::KEYS.to_vec(),
            ["keep"] => super::Retention::KEYS.to_vec(),
            ["mcp", _] => McpLayer::KEYS.to_vec(),
            ["bots" | "agents" | "mcp"] => return values::name(key),
            ["agents", _] => AgentLayer::KEYS.to_vec(),
            ["failover"] => vec!["probe_seconds"],
            ["caps"] => Caps::KEYS.to_vec(),
            ["http"] => HTTP_KEYS.to_vec(),
            ["bots", _] if key == "kind" => return Ok(()),
            ["bots", name] => self.bot(name).kind.ok_or_else(|| tell!("config-no-kind"))?.keys(),
            _ => return Err(tell!("config-wants-value")),
        };
        match likely_meant(key, known.iter().copied()) {
            Some(meant) if meant == key => Ok(()),
            Some(meant) => Err(tell!("config-misspelt", meant = meant)),
            None => Err(tell!("config-unknown", known = known.join(", "))),
        }
    }

    fn bot(&mut self, name: &str) -> &mut BotLayer {
        self.bots.entry_or(name, || BotLayer::new(name))
    }

    pub fn set_variable(&mut self, name: &str, value: &str) -> Parsed<()> {
        if !value.trim().is_empty() {
            self.variables.insert(name.to_owned(), value.trim().to_owned());
        }
        VARIABLES.iter().find(|(known, _)| *known == name).map_or(Ok(()), |(_, path)| self.set(path, value))
    }

    /// A blank value is no value.
    pub fn set(&mut self, path: &[&str], value: &str) -> Parsed<()> {
        let (value, file) = (value.trim(), &mut self.file_only);
        match *path {
            _ if value.is_empty() => return Ok(()),
            ["model", key] => self.model.set(key, value)?,
            ["fallback", key] => self.fallback.set(key, value)?,
            ["providers", name, key] => file.providers.entry(name).set(key, value)?,
            ["models", id, key] => file.facts.entry_or(id, || Facts::of(id)).set(key, value)?,
            ["routing", class] => {
                let class = values::one_of(class, &Class::ALL.map(|class| (class.name(), class)))?;
                file.chains.routing.insert(class, values::names(value));
            }
            ["agents", id, ref rest @ ..] => file.chains.agents.entry(id).set(rest, value)?,
            ["tools", key] => {
                ToolSettings::default().set(key, value)?;
                self.tools.insert(key.to_owned(), value.to_owned());
            }
            ["openclaw", key] => {
                OpenClawSettings::default().set(key, value)?;
                self.openclaw.insert(key.to_owned(), value.to_owned());
            }
            ["canvas", key] => {
                CanvasSettings::default().set(key, value)?;
                self.canvas.insert(key.to_owned(), value.to_owned());
            }
            ["teams", key] => {
                self.teams.insert(key.to_owned(), value.to_owned());
                super::TeamSettings::resolve(&self.teams, &self.variables)?;
            }
            ["nats", key] => {
                self.nats.insert(key.to_owned(), value.to_owned());
                super::NatsSettings::resolve(&self.nats)?;
            }
            ["keep", key] => {
                self.keep.insert(key.to_owned(), value.to_owned());
                super::Retention::resolve(&self.keep)?;
            }
            ["mcp", name, ref rest @ ..] => file.mcp.entry(name).set(rest, value)?,
            ["preset"] => file.preset = Some(values::one_of(value, &PRESETS)?),
            ["stop_seconds"] => self.stop_within = Some(Duration::from_secs(values::number(value, 0..=3600)?)),
            ["failover", _] => file.probe_after = Some(values::seconds(value)?),
            ["caps", key] if key.ends_with("dollars") => _ = self.caps.insert(key.to_owned(), values::dollars(value)?),
            ["caps", key] => _ = self.caps.insert(key.to_owned(), values::count(value)? as f64),
            ["bots", name, key] => self.bot(name).set(key, value)?,
            ["http", "bind"] => self.bind = Some(values::address(value)?),
            ["http", "api_key"] => self.api_key = Some(values::secret(value)?),
            ["http", "internal_token"] => self.internal_token = Some(values::secret(value)?),
            ["http", key] => _ = self.ports.insert(key.to_owned(), values::number(value, 0..=u16::MAX)?),
            _ => return Err(tell!("config-wants-keys")),
        }
        self.given.0.insert(name_of(path), value.to_owned());
        Ok(())
    }

    pub fn over(self, mut lower: Self) -> Self {
        for (name, upper) in self.bots.0 {
            let bot = lower.bot(&name);
            *bot = upper.over(std::mem::take(bot));
        }
        lower.ports.extend(self.ports);
        lower.caps.extend(self.caps);
        lower.tools.extend(self.tools);
        lower.openclaw.extend(self.openclaw);
        lower.canvas.extend(self.canvas);
        lower.teams.extend(self.teams);
        lower.nats.extend(self.nats);
        lower.keep.extend(self.keep);
        lower.variables.extend(self.variables);
        lower.given.0.extend(self.given.0);
        Self {
            model: self.model.over(lower.model),
            fallback: self.fallback.over(lower.fallback),
            stop_within: self.stop_within.or(lower.stop_within),
            bind: self.bind.or(lower.bind),
            api_key: self.api_key.or(lower.api_key),
            internal_token: self.internal_token.or(lower.internal_token),
            ..lower
        }
    }
}
