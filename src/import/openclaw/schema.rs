//! The parts of `openclaw.json` that mean something here. Each `rest` has the names of the others.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub type Named<T> = BTreeMap<String, T>;

/// A value as it is written, which only [`super::values::Values`] can read.
#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub enum Written {
    Text(String),
    Number(i64),
    Switch(bool),
    Reference { source: SecretSource, provider: Option<String>, id: String },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SecretSource {
    Env,
    File,
    Store,
    Exec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub env: Env,
    pub secrets: Secrets,
    pub auth: Auth,
    pub models: Models,
    pub agents: Agents,
    pub bindings: Vec<Binding>,
    pub channels: Channels,
    pub commands: Commands,
    pub mcp: Mcp,
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Env {
    pub vars: Named<super::document::Node>,
    /// Variables may stand here too.
    #[serde(flatten)]
    pub beside: Named<super::document::Node>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Secrets {
    pub providers: Named<SecretProvider>,
}

#[derive(Deserialize)]
pub struct SecretProvider {
    pub path: Option<Written>,
    pub mode: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Auth {
    /// By provider, the profiles that it may use.
    pub order: Named<Vec<String>>,
}

/// Also an agent's `models.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Models {
    pub providers: Named<Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Provider {
    pub base_url: Option<Written>,
    pub api_key: Option<Written>,
    pub api: Option<String>,
    pub timeout_seconds: Option<u64>,
    pub models: Vec<Model>,
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Model {
    pub id: String,
    pub context_window: Option<u64>,
    pub max_tokens: Option<u64>,
    pub input: Vec<String>,
    pub cost: Cost,
}

/// Dollars for a million tokens.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cost {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
}

/// The keys that `openclaw models auth` has saved.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Profiles {
    pub profiles: Named<Profile>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub r#type: String,
    pub provider: String,
    pub key: Option<Written>,
    pub key_ref: Option<Written>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Agents {
    pub defaults: Defaults,
    pub entries: Named<Agent>,
    /// What older releases have for `entries`.
    pub list: Vec<Agent>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Defaults {
    pub workspace: Option<Written>,
    pub model: Option<Choice>,
    /// By `provider/model`.
    pub models: Named<Nicknamed>,
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Nicknamed {
    pub alias: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Agent {
    pub id: String,
    pub default: bool,
    pub name: Option<String>,
    pub workspace: Option<Written>,
    pub agent_dir: Option<Written>,
    pub model: Option<Choice>,
    pub identity: Identity,
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}

#[derive(Clone, Default, Deserialize)]
pub struct Identity {
    pub name: Option<String>,
    pub theme: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub enum Choice {
    One(Written),
    Chain { primary: Option<Written>, fallbacks: Option<Vec<Written>> },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    pub agent_id: String,
    pub r#match: Match,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Match {
    pub channel: String,
    pub account_id: Option<String>,
    /// What narrows it to some of the bot's chats.
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Channels {
    pub telegram: Option<Account>,
    pub qqbot: Option<Account>,
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}

/// A channel is an account too, and the others have what they do not set from it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Account {
    pub enabled: Option<bool>,
    pub bot_token: Option<Written>,
    pub token_file: Option<Written>,
    pub api_root: Option<Written>,
    pub proxy: Option<Written>,
    pub app_id: Option<Written>,
    pub client_secret: Option<Written>,
    pub client_secret_file: Option<Written>,
    pub dm_policy: Option<Policy>,
    pub allow_from: Option<Vec<Written>>,
    pub group_policy: Option<Policy>,
    pub group_allow_from: Option<Vec<Written>>,
    pub groups: Option<Named<Group>>,
    pub accounts: Named<Account>,
    pub default_account: Option<String>,
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    Pairing,
    Allowlist,
    Open,
    Disabled,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub enabled: Option<bool>,
    pub group_policy: Option<Policy>,
    pub allow_from: Option<Vec<Written>>,
    pub require_mention: Option<bool>,
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Commands {
    pub owner_allow_from: Vec<Written>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mcp {
    pub servers: Named<Server>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Server {
    pub enabled: Option<bool>,
    pub command: Option<Written>,
    pub args: Vec<Written>,
    pub env: Named<Written>,
    pub url: Option<Written>,
    pub headers: Named<Written>,
    #[serde(alias = "type")]
    pub transport: Option<String>,
    pub request_timeout_ms: Option<u64>,
    #[serde(flatten)]
    pub rest: Named<IgnoredAny>,
}
