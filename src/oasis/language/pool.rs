//! Works out who the names in a plan stand for.

use std::collections::{BTreeMap, HashMap, HashSet};

use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

use super::Setting;
use super::tree::{Flaw, Reading, Yaml};
use crate::config::vendors;
use crate::oasis::experts::Expert;
use crate::oasis::plan::{Endpoint, Kind, Member, SESSION_HEADER};
use crate::text::say;
use crate::{models, sessions};

const MOST_HEADERS: usize = 50;
const MASK: &str = "****";
const OPENCLAW_TAG: &str = "openclaw";

/// One place where a plan names an expert.
pub struct Mention<'a> {
    pub written: &'a str,
    pub name: &'a Yaml,
    /// The mapping that it stands in, or the name itself.
    pub entry: &'a Yaml,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Temp,
    Oasis,
    External,
    Own,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Name {
    /// The tag, or an own session's title.
    head: String,
    form: Form,
    id: String,
    is_new: bool,
}

impl Name {
    /// `None` for one with no `#`, which can only be short for another.
    fn parse(written: &str, setting: &Setting<'_>) -> Option<Self> {
        let mut pieces: Vec<&str> = written.split('#').map(str::trim).collect();
        let is_new = pieces.len() > 1 && pieces.pop_if(|last| last.eq_ignore_ascii_case("new")).is_some();
        let (head, rest) = pieces.split_first().filter(|(_, rest)| is_new || !rest.is_empty())?;
        let expert = find(setting.experts, head);
        let forms = [("temp", Form::Temp), ("oasis", Form::Oasis), ("ext", Form::External)];
        let form =
            forms.into_iter().find(|(word, _)| rest.first().is_some_and(|first| first.eq_ignore_ascii_case(word)));
        Some(match form.filter(|_| rest.len() > 1 || is_new || expert.is_some()) {
            Some((_, form)) => {
                let head = expert.map_or(*head, |expert| &expert.tag).to_owned();
                Self { head, form, id: rest[1..].join("#"), is_new: is_new && form != Form::Temp }
            }
            None => Self { head: (*head).to_owned(), form: Form::Own, id: rest.join("#"), is_new },
        })
    }
}

fn find<'a>(experts: &'a [Expert], tag: &str) -> Option<&'a Expert> {
    let tag = tag.to_lowercase();
    experts.iter().find(|expert| expert.tag.to_lowercase() == tag)
}

fn fresh_id() -> String {
    format!("{:08x}", fastrand::u32(..))
}

pub struct Pool<'a> {
    pub members: Vec<Member>,
    pub personas: BTreeMap<String, String>,
    places: HashMap<Name, usize>,
    /// In lower case. The first member that has one keeps it.
    aliases: HashMap<String, usize>,
    setting: &'a Setting<'a>,
}

impl<'a> Pool<'a> {
    pub fn gather<'m>(mentions: impl Iterator<Item = &'m Mention<'m>>, setting: &'a Setting<'a>) -> Result<Self, Flaw> {
        let (members, personas, places, aliases) = Default::default();
        let mut pool = Self { members, personas, places, aliases, setting };
        // Each name, with its first mention that says where it is served.
        let mut named: Vec<(Name, &Mention<'_>)> = Vec::new();
        let has_url = |mention: &Mention<'_>| mention.entry.get("api_url").is_some();
        for (name, mention) in mentions.filter_map(|mention| Some((Name::parse(mention.written, setting)?, mention))) {
            let place = *pool.places.entry(name.clone()).or_insert(named.len());
            match named.get_mut(place) {
                None => named.push((name, mention)),
                Some((_, first)) if !has_url(first) && has_url(mention) => *first = mention,
                Some(_) => {}
            }
        }
        let taken: HashSet<u64> = named
            .iter()
            .filter(|(name, _)| name.form == Form::Temp)
            .filter_map(|(name, _)| name.id.parse().ok())
            .collect();
        let mut counter = (1..).filter(|number| !taken.contains(number));
        for (name, mention) in &named {
            let member = pool.member(name, mention, &mut counter)?;
            let aliases = [&member.name, &name.head, &name.id].into_iter().map(String::as_str).chain(member.session());
            for alias in aliases.filter(|alias| name.form != Form::Temp || *alias != name.id) {
                pool.aliases.entry(alias.to_lowercase()).or_insert(pool.members.len());
            }
            pool.members.push(member);
        }
        Ok(pool)
    }

    pub fn find(&self, mention: &Mention<'_>) -> Result<usize, Flaw> {
        let place = match Name::parse(mention.written, self.setting) {
            Some(name) => self.places.get(&name),
            None => self.aliases.get(&mention.written.to_lowercase()),
        };
        place.copied().ok_or_else(|| {
            mention.name.flaw(say!(self.setting.language, "workflow-stranger", name = mention.name.quote()))
        })
    }

    /// The model that one step asks for. Beside an `api_url` it is part of where a name is served, of which the first counts.
    pub fn model(&self, member: usize, entry: &Yaml) -> Result<Option<String>, Flaw> {
        let Some(model) = Reading(self.setting.language).text(entry, "model")? else { return Ok(None) };
        match &self.members[member] {
            Member { kind: Kind::External { .. }, .. } if entry.get("api_url").is_some() => Ok(None),
            Member { kind: Kind::External { endpoint, .. }, author, .. }
                if openclaw_agent(model).is_some()
                    && endpoint.headers.get(SESSION_HEADER).is_none_or(|session| session != model) =>
            {
                Err(entry.flaw(say!(self.setting.language, "workflow-two-sessions", name = author)))
            }
            Member { kind: Kind::External { .. }, .. } => {
                Ok(Some(openclaw_agent(model).unwrap_or_else(|| model.to_owned())))
            }
            Member { kind: Kind::Provider { .. }, tag, .. } => {
                self.own_model(entry, &[&format!("{tag}/{model}"), model]).map(Some)
            }
            _ => self.own_model(entry, &[model]).map(Some),
        }
    }

    /// With no model set up, as when a file is only checked, any name passes.
    fn own_model(&self, entry: &Yaml, names: &[&str]) -> Result<String, Flaw> {
        let (Setting { chains, language, .. }, written) = (self.setting, entry.get("model").unwrap_or(entry));
        let found = names.iter().find_map(|name| chains.model(name)).map(|id| chains.models[id].label.clone());
        found.or_else(|| chains.models.is_empty().then(|| written.quote())).ok_or_else(|| {
            let (name, known) = (written.quote(), chains.shared_labels().join(", "));
            let retired = models::retired(&name, *language).map(|advice| advice + " ").unwrap_or_default();
            written.flaw(retired + &say!(language, "model-not-here", name = name, known = known))
        })
    }

    fn member(
        &mut self,
        written: &Name,
        mention: &Mention<'_>,
        counter: &mut impl Iterator<Item = u64>,
    ) -> Result<Member, Flaw> {
        let Name { head: tag, form, .. } = written;
        let id = if written.is_new { fresh_id() } else { written.id.clone() };
        let expert = find(self.setting.experts, tag).filter(|_| *form != Form::Own);
        self.personas.extend(
            expert.filter(|_| !self.personas.contains_key(tag)).map(|expert| (tag.clone(), expert.persona.clone())),
        );
        let name = expert.map_or(tag, |expert| &expert.name).clone();
        let (author, kind) = match form {
            Form::Temp => {
                let instance = id.parse().ok().or_else(|| counter.next()).unwrap_or_default();
                (format!("{name}#temp#{instance}"), Kind::Temp { instance })
            }
            Form::Oasis => (format!("{name}#{tag}#oasis#{id}"), Kind::Oasis { session: format!("{tag}#oasis#{id}") }),
            Form::Own => (format!("{name}#{id}"), Kind::Own { session: id }),
            Form::External => (format!("{name}#ext#{id}"), self.external(written, id, mention)?),
        };
        let temperature = expert.filter(|_| *form == Form::Temp).map(|expert| expert.temperature);
        let member = Member {
            tag: if *form == Form::Own { String::new() } else { tag.clone() },
            name,
            author,
            temperature,
            kind,
        };
        match member.session().is_none_or(sessions::is_name) && member.author.len() <= 2 * sessions::LONGEST_NAME {
            true => Ok(member),
            false => Err(mention.name.flaw(say!(
                self.setting.language,
                "workflow-long-name",
                limit = sessions::LONGEST_NAME
            ))),
        }
    }

    fn external(
        &self,
        name: &Name,
        id: String,
        Mention { entry, name: written, .. }: &Mention<'_>,
    ) -> Result<Kind, Flaw> {
        let Setting { chains, openclaw, language, .. } = *self.setting;
        let (reading, tag) = (Reading(language), &name.head);
        let mut model = reading.text(entry, "model")?.map(str::to_owned);
        let url = match reading.text(entry, "api_url")? {
            Some(url) => completions_url(url)
                .ok_or_else(|| entry.get("api_url").unwrap_or(entry).flaw(say!(language, "workflow-url")))?,
            None if tag.eq_ignore_ascii_case(OPENCLAW_TAG) => {
                model.get_or_insert_with(|| {
                    format!("openclaw/{}", if name.id.is_empty() { "default" } else { &name.id })
                });
                let url = openclaw.url.as_ref().and_then(|url| completions_url(url.as_str()));
                url.ok_or_else(|| written.flaw(say!(language, "workflow-no-openclaw", name = written.quote())))?
            }
            None if let Some(usual) = chains.usual_model_of(tag) => {
                let own = model.map(|model| self.own_model(entry, &[&format!("{tag}/{model}"), &model])).transpose()?;
                return Ok(Kind::Provider { id, model: own.unwrap_or_else(|| usual.label.clone()) });
            }
            None if chains.models.is_empty() && vendors::named(tag).is_ok() => {
                return Ok(Kind::Provider { id, model: String::new() });
            }
            None => return Err(written.flaw(say!(language, "workflow-no-url", name = written.quote(), tag = tag))),
        };
        let mut headers = self.headers(entry)?;
        if let Some(written) = model.clone()
            && let Some(agent) = openclaw_agent(&written)
        {
            headers.entry(SESSION_HEADER.to_owned()).or_insert(written);
            model = Some(agent);
        }
        if openclaw.is_at(&url) {
            model.get_or_insert_with(|| "openclaw/default".to_owned());
            headers.entry(SESSION_HEADER.to_owned()).or_insert_with(|| format!("caravan-{}", fresh_id()));
        }
        let key = reading.text(entry, "api_key")?.filter(|key| *key != MASK).map(str::to_owned);
        if key.iter().chain(headers.values()).any(|value| HeaderValue::from_bytes(value.as_bytes()).is_err()) {
            return Err(entry.flaw(say!(language, "workflow-header")));
        }
        Ok(Kind::External { id, endpoint: Endpoint { url, key, model, headers } })
    }

    fn headers(&self, entry: &Yaml) -> Result<BTreeMap<String, String>, Flaw> {
        let (reading, Some(written)) = (Reading(self.setting.language), entry.get("headers")) else {
            return Ok(BTreeMap::new());
        };
        let header = |(name, _): &(Yaml, Yaml)| {
            // These say where a request goes and where it ends, which is not a workflow's to change.
            let is_ours = ["host", "content-length", "transfer-encoding"].contains(&name.name().as_str());
            match HeaderName::try_from(name.name()) {
                Ok(_) if !is_ours => {
                    Ok((name.name(), reading.text(written, &name.name())?.unwrap_or_default().to_owned()))
                }
                _ => Err(name.flaw(say!(reading.0, "workflow-header"))),
            }
        };
        if written.is_map() && written.entries().len() <= MOST_HEADERS {
            written.entries().iter().map(header).collect()
        } else {
            Err(written.flaw(say!(reading.0, "workflow-header")))
        }
    }
}

/// OpenClaw no longer takes `agent:<agent>:<session>` as a model.
fn openclaw_agent(model: &str) -> Option<String> {
    model.strip_prefix("agent:")?.split_once(':').map(|(agent, _)| format!("openclaw/{agent}"))
}

pub fn completions_url(written: &str) -> Option<Url> {
    let mut url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host())?;
    let path = url.path().trim_end_matches('/').to_owned();
    // Some vendors' paths have another version, or more after it.
    let is_versioned = path
        .rsplit('/')
        .next()
        .and_then(|last| last.strip_prefix('v'))
        .is_some_and(|number| number.parse::<u8>().is_ok());
    let rest = match () {
        () if path.ends_with("/chat/completions") => "",
        () if is_versioned => "/chat/completions",
        () => "/v1/chat/completions",
    };
    url.set_path(&(path + rest));
    Some(url)
}
