//! One bot's settings: as a source gives them, and as they are used.

use std::time::Duration;

use anyhow::{Context, Result};
use caravan_bots::net::Proxy;
use caravan_bots::{ReplyWindow, onebot, qq, telegram};
use url::Url;

use super::values::{self, Parsed};
use super::{BadKey, Chains, Kind};
use crate::agent;
use crate::text::tell;

const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct BotSettings {
    pub name: String,
    pub platform: Platform,
    pub allowed: AllowList,
    /// The platform id of the listed person who is an operator.
    pub operator: Option<String>,
    pub answerer: Answerer,
}

#[derive(Clone, PartialEq)]
pub enum Platform {
    Telegram(telegram::Settings),
    Qq(qq::Settings),
    OneBot(onebot::Settings),
}

impl Platform {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Telegram(_) => Kind::Telegram,
            Self::Qq(_) => Kind::Qq,
            Self::OneBot(_) => Kind::OneBot,
        }
    }

    /// What two bots must not share, since each would take the other's messages.
    pub fn account(&self) -> Option<&str> {
        match self {
            Self::Telegram(settings) => settings.token.split(':').next(),
            Self::Qq(settings) => Some(&settings.app_id),
            Self::OneBot(settings) => settings.url.as_ref().map(Url::as_str),
        }
    }
}

/// Platform ids.
#[derive(Clone, Default)]
pub struct AllowList {
    pub people: Vec<String>,
    pub groups: Vec<String>,
}

/// Who takes a bot's plain messages.
#[derive(Clone, Default)]
pub enum Answerer {
    #[default]
    Assistant,
    /// With its id.
    Agent(String),
    /// With the name of each owner's team, or of the template that it is made from.
    Team(String),
}

#[derive(Default)]
pub struct BotLayer {
    pub kind: Option<Kind>,
    token: Option<String>,
    app_id: Option<String>,
    url: Option<Url>,
    allowed: Option<AllowList>,
    answerer: Option<Answerer>,
    proxy: Option<Proxy>,
    timeout: Option<Duration>,
    webhook: Option<bool>,
    private_window: Option<Duration>,
    private_replies: Option<u32>,
    group_window: Option<Duration>,
    group_replies: Option<u32>,
}

impl BotLayer {
    pub fn new(name: &str) -> Self {
        Self { kind: Kind::named(name), ..Self::default() }
    }

    pub fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        match (key, self.kind) {
            ("kind", known) => self.kind = Some(kind(value, known)?),
            ("token", Some(Kind::Telegram)) => self.token = Some(values::telegram_token(value)?),
            ("token" | "secret", _) => self.token = Some(values::secret(value)?),
            ("app_id", _) => self.app_id = Some(values::app_id(value)?),
            ("api_url", _) => self.url = Some(values::url(value)?),
            ("url", _) => self.url = Some(values::socket_url(value)?),
            ("allowed_users", kind) => self.allowed = Some(allow_list(kind, value)?),
            ("agent" | "team", _) if self.answerer.is_some() => return Err(tell!("config-agent-or-team")),
            ("agent", _) => self.answerer = Some(Answerer::Agent(value.to_lowercase())),
            ("team", _) => self.answerer = Some(Answerer::Team(value.to_owned())),
            ("proxy", _) => self.proxy = Some(values::proxy(value)?),
            ("webhook", _) => self.webhook = Some(values::switch(value)?),
            ("private_window_seconds", _) => self.private_window = Some(values::seconds(value)?),
            ("private_replies", _) => self.private_replies = Some(values::number(value, 2..=100)?),
            ("group_window_seconds", _) => self.group_window = Some(values::seconds(value)?),
            ("group_replies", _) => self.group_replies = Some(values::number(value, 2..=100)?),
            _ => self.timeout = Some(values::seconds(value)?),
        }
        Ok(())
    }

    pub fn over(self, lower: Self) -> Self {
        Self {
            kind: self.kind.or(lower.kind),
            token: self.token.or(lower.token),
            app_id: self.app_id.or(lower.app_id),
            url: self.url.or(lower.url),
            allowed: self.allowed.or(lower.allowed),
            answerer: self.answerer.or(lower.answerer),
            proxy: self.proxy.or(lower.proxy),
            timeout: self.timeout.or(lower.timeout),
            webhook: self.webhook.or(lower.webhook),
            private_window: self.private_window.or(lower.private_window),
            private_replies: self.private_replies.or(lower.private_replies),
            group_window: self.group_window.or(lower.group_window),
            group_replies: self.group_replies.or(lower.group_replies),
        }
    }

    /// `None` where variables have set some of a bot's options, and nothing that would start it.
    pub fn resolve(self, name: String, chains: &Chains) -> Result<Option<BotSettings>> {
        let Some(kind) = self.kind else { return Ok(None) };
        let is_wanted = self.token.is_some() || self.app_id.is_some() || kind == Kind::OneBot && self.url.is_some();
        if !is_wanted && name == kind.name() {
            return Ok(None);
        }
        let missing = |key| tell!("config-bot-lacks", bot = name, setting = kind.setting(&name, key));
        let token = self.token.with_context(|| missing(if kind == Kind::Qq { "secret" } else { "token" }))?;
        let (proxy, timeout) = (self.proxy.unwrap_or_default(), self.timeout.unwrap_or(TIMEOUT));
        let api_url = |usual| self.url.clone().map_or_else(|| Url::parse(usual), Ok);
        let window = |usual: ReplyWindow, lasts: Option<Duration>, replies: Option<u32>| ReplyWindow {
            lasts: lasts.unwrap_or(usual.lasts),
            replies: replies.unwrap_or(usual.replies),
            ..usual
        };
        let platform = match kind {
            Kind::Telegram => Platform::Telegram(telegram::Settings {
                token,
                api_url: api_url(telegram::DEFAULT_API_URL)?,
                proxy,
                timeout,
                webhook: self.webhook.unwrap_or_default(),
            }),
            Kind::OneBot => Platform::OneBot(onebot::Settings { url: self.url, token, proxy, timeout }),
            Kind::Qq => Platform::Qq(qq::Settings {
                app_id: self.app_id.with_context(|| missing("app_id"))?,
                secret: token,
                api_url: api_url(qq::DEFAULT_API_URL)?,
                proxy,
                timeout,
                webhook: self.webhook.unwrap_or_default(),
                private_window: window(qq::PRIVATE_WINDOW, self.private_window, self.private_replies),
                group_window: window(qq::GROUP_WINDOW, self.group_window, self.group_replies),
            }),
        };
        let (allowed, answerer) = (self.allowed.unwrap_or_default(), self.answerer.unwrap_or_default());
        if let Answerer::Agent(id) = &answerer {
            check_agent(id, chains).map_err(|cure| BadKey::new(&["bots", &name, "agent"], cure))?;
        }
        Ok(Some(BotSettings { name, platform, allowed, operator: None, answerer }))
    }
}

fn kind(value: &str, known: Option<Kind>) -> Parsed<Kind> {
    let choices = Kind::ALL.into_iter().filter(|kind| known.is_none_or(|known| known == *kind));
    let found = choices.clone().find(|kind| Some(*kind) == Kind::named(value));
    found.ok_or_else(|| tell!("config-one-of", choices = choices.map(Kind::name).collect::<Vec<_>>().join(", ")))
}

fn check_agent(id: &str, chains: &Chains) -> Parsed<()> {
    let known = agent::catalogue().map(|(id, _)| id).chain(chains.agents.iter().map(|agent| agent.id.as_str()));
    values::one_of(id, &known.map(|id| (id, ())).collect::<Vec<_>>())
}

/// Telegram's groups have negative ids, and a QQ group's number can be a person's too. Openids tell nothing, and
/// never collide.
fn allow_list(kind: Option<Kind>, text: &str) -> Parsed<AllowList> {
    let mut list = AllowList::default();
    for item in values::list(text) {
        let (mark, id) = item.split_once(':').map_or((String::new(), &*item), |(mark, id)| (mark.to_lowercase(), id));
        let is_openid = kind == Some(Kind::Qq)
            && !id.is_empty()
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        match mark.as_str() {
            _ if !is_openid && id.parse::<i64>().is_err() => return Err(tell!("config-bad-id", id = item)),
            "channel" if is_openid => list.groups.push(format!("channel:{id}")),
            "group" => list.groups.push(id.to_owned()),
            "" if id.starts_with('-') && !is_openid => list.groups.push(id.to_owned()),
            "" => {
                list.people.push(id.to_owned());
                list.groups.extend(is_openid.then(|| id.to_owned()));
            }
            _ => return Err(tell!("config-bad-id", id = item)),
        }
    }
    Ok(list)
}
