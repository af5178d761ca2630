//! Tries each key by asking its provider for the list of models, which costs nothing.

use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};

use super::{Check, PATIENCE, Subject, Verdict};
use crate::config::{Home, ModelSettings, provider_setting};
use crate::models::{self, FaultKind, Listing, Models, Provider};
use crate::text::{Language, plain, tell};

/// How far our clock is ahead of a server's.
pub struct Skew {
    pub host: String,
    pub ahead: SignedDuration,
}

pub async fn examine(home: &Home, models: Option<&Models>) -> (Vec<Check>, Option<Skew>) {
    let Some(models) = models else {
        return (vec![Subject::Model.is(Verdict::Skipped, tell!("doctor-no-store"))], None);
    };
    if models.chains.models.is_empty() {
        let cure = tell!("serve-no-model", path = home.env_file().display().to_string());
        return (vec![Subject::Model.is(Verdict::Failed, cure)], None);
    }
    let each = models.providers().enumerate().map(async |(place, provider)| {
        let own = Vec::from_iter(models.chains.models.iter().filter(|model| model.provider == place));
        examine_provider(provider, &own).await
    });
    let (checks, skews): (Vec<_>, Vec<_>) = join_all(each).await.into_iter().unzip();
    // One server may be wrong itself, so the one that agrees best decides.
    (checks.into_iter().flatten().collect(), skews.into_iter().flatten().min_by_key(|skew| skew.ahead.abs()))
}

async fn examine_provider(provider: &Provider, models: &[&ModelSettings]) -> (Vec<Check>, Option<Skew>) {
    let (settings, host) = (&provider.settings, provider.host());
    let setting = provider_setting(&settings.name, "api_key");
    if settings.lacks_key() && !provider.has_replacement() {
        let name = settings.vendor.map_or("", |vendor| &vendor.name);
        return (vec![Subject::Key.is(Verdict::Failed, tell!("serve-no-key", name = name, setting = setting))], None);
    }
    let count = if provider.has_replacement() { 1 } else { settings.keys.len().max(1) };
    let answers = join_all((0..count).map(async |key| (provider.listing(key, PATIENCE).await, Timestamp::now()))).await;
    let (mut checks, mut listed, mut skew) = (Vec::new(), None, None);
    for (number, (answer, at)) in (1..).zip(answers) {
        let (verdict, message) = match answer {
            Ok(Listing { models, date }) => {
                skew = date.map(|date| Skew { host: host.to_owned(), ahead: at.duration_since(date) });
                listed = models;
                match settings.keys.is_empty() && !provider.has_replacement() {
                    true => (Verdict::Ok, tell!("doctor-key-needless", host = host)),
                    false => (Verdict::Ok, tell!("doctor-key-good", host = host, setting = setting)),
                }
            }
            Err(fault) => {
                let fault = provider.blame(models.first().map_or("", |model| &model.id), &fault);
                match fault.kind {
                    FaultKind::Key | FaultKind::Billing | FaultKind::Region | FaultKind::Down | FaultKind::Silent => {
                        (Verdict::Failed, plain(&fault.explain(Language::of_system())))
                    }
                    _ => {
                        let url = provider_setting(&settings.name, "base_url");
                        (Verdict::Warning, tell!("doctor-no-list", host = host, detail = fault.detail, setting = url))
                    }
                }
            }
        };
        let which = if count > 1 { format!("({number}/{count}) ") } else { String::new() };
        checks.push(Subject::Key.is(verdict, which + &message));
    }
    checks.extend(models.iter().map(|model| examine_model(provider, &model.id, listed.as_deref())));
    (checks, skew)
}

fn examine_model(provider: &Provider, id: &str, listed: Option<&[String]>) -> Check {
    // Ollama adds a tag.
    let is_it = |name: &String| name.strip_suffix(":latest").unwrap_or(name).eq_ignore_ascii_case(id) || name == id;
    let (host, setting) = (provider.host(), provider_setting(&provider.settings.name, "name"));
    let (verdict, message) = match (models::retired(id, Language::of_system()), listed) {
        (Some(advice), _) => (Verdict::Warning, plain(&advice)),
        (_, None) => (Verdict::Skipped, tell!("doctor-model-unchecked", model = id, host = host)),
        (_, Some(listed)) if listed.iter().any(is_it) => {
            (Verdict::Ok, tell!("doctor-model-good", model = id, host = host))
        }
        (_, Some(_)) => {
            // Vendors also answer to aliases that they do not list.
            let verdict = if provider.settings.vendor.is_some() { Verdict::Warning } else { Verdict::Failed };
            (verdict, tell!("doctor-model-unlisted", model = id, host = host, setting = setting))
        }
    };
    Subject::Model.is(verdict, message)
}
