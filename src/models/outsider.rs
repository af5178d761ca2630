//! An endpoint that a workflow names. It is metered and capped as our own models are, and has no stand-in.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::failover::{Errand, Stop};
use super::target::{Source, Target};
use super::{Answer, Failure, Fault, FaultKind, ModelFault, Models, Needs, Provider, Setback};
use crate::addresses;
use crate::config::facts::Facts;
use crate::config::vendors::{self, Dialect};
use crate::config::{Class, ModelSettings, ProviderSettings};

/// It answers whole, and an agent may work for long.
const LONGEST_SILENCE: Duration = Duration::from_hours(1);

#[derive(Debug, PartialEq)]
pub struct Outsider {
    /// Whose settings a fault's advice names.
    pub name: &'static str,
    /// Ends in `/chat/completions`.
    pub url: Url,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    pub model: Option<String>,
    pub may_be_private: bool,
}

impl Errand<'_> {
    /// A turn there may have effects, so nothing but a refusal of a guessed model is tried again.
    pub(super) async fn consult(&mut self, outsider: &Outsider, needs: &Needs) -> Result<Answer, Setback> {
        let mut settings = ProviderSettings::at(outsider.name, outsider.url.clone(), Some(Dialect::Chat), None);
        (settings.keys, settings.headers) = (Vec::from_iter(outsider.key.clone()), outsider.headers.clone());
        (settings.timeout, settings.streams) = (Some(LONGEST_SILENCE), false);
        let mut id = outsider.model.clone().unwrap_or_else(|| self.models.usual_model_at(&settings));
        let failed = |fault| Setback::Failure(Failure(vec![fault]));
        let client = addresses::client_within(&self.models.reach, &outsider.url, outsider.may_be_private).await;
        let source = match client {
            Ok(client) => Arc::new(Source::new(Provider::with_client(settings, client))),
            Err(error) => {
                let (host, detail) = (outsider.url.host_str().unwrap_or_default().to_owned(), format!("{error:#}"));
                let provider = outsider.name.to_owned();
                return Err(failed(ModelFault { model: id, provider, host, kind: FaultKind::Down, detail }));
            }
        };
        let mut is_guess = outsider.model.is_none();
        loop {
            // Only at its vendor is a model sure to have the listed price.
            let facts = if source.provider.settings.vendor.is_some() { Facts::of(&id) } else { Facts::default() };
            let model = ModelSettings { id: id.clone(), label: id.clone(), provider: 0, facts, is_shared: false };
            let target = Target::new(model, Arc::clone(&source));
            let fault: Fault = match self.attempt_at(&target, 0, usize::MAX, needs.tokens, false).await {
                Ok((answer, _)) => return Ok(answer),
                Err(Stop::Cap(cap)) => return Err(Setback::Cap(cap)),
                Err(Stop::Fault(fault)) => fault,
            };
            let may_ask =
                std::mem::take(&mut is_guess) && matches!(fault.kind, FaultKind::NoSuchModel | FaultKind::Rejected);
            let listed = if may_ask { source.provider.list().await } else { None };
            match listed.filter(|listed| !listed.contains(&id)).and_then(|listed| listed.into_iter().next()) {
                Some(first) => id = first,
                None => return Err(failed(source.provider.blame(&id, &fault))),
            }
        }
    }
}

impl Models {
    /// The model that is set up for that address, or else its vendor's, or else OpenAI's, whose API it copies.
    fn usual_model_at(&self, settings: &ProviderSettings) -> String {
        let is_there = |model: &&ModelSettings| {
            self.chains.providers[model.provider].base_url.origin() == settings.base_url.origin()
        };
        let of_vendor =
            settings.vendor.into_iter().chain(vendors::all()).find_map(|vendor| vendor.models.get(&Class::Chat));
        self.chains.models.iter().find(is_there).map(|model| &model.id).or(of_vendor).cloned().unwrap_or_default()
    }
}
