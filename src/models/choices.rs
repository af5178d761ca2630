//! What the operator changes while the gateway runs: a class's chain, and a provider's key. Both are stored, and
//! outrank the settings.

use serde::{Deserialize, Serialize};

use super::{Models, Provider};
use crate::config::{Class, Member};
use crate::denial::{Denial, Granted};
use crate::people::credentials::fingerprint;
use crate::store::{self, Directory, Reader};
use crate::text::{Language, say, shorten};

/// By class.
const ROUTES: Directory<Vec<String>> = Directory::new("routes");
/// By provider.
const KEYS: Directory<Replacement> = Directory::new("provider keys");
const LONGEST_KEY: usize = 4096;
const LONGEST_QUOTE: usize = 100;

#[derive(Serialize, Deserialize)]
struct Replacement {
    key: String,
    /// It lapses once this no longer fits, so that it neither follows to another address nor hides a newer key.
    settings: String,
}

fn settings_of(Provider { settings, .. }: &Provider) -> String {
    fingerprint(&format!("{} {}", settings.base_url.origin().ascii_serialization(), settings.keys.join(" ")))
}

impl Models {
    /// A name that the settings no longer have is left out.
    pub(super) fn recall_choices(&self, reader: &impl Reader) -> store::Result<()> {
        for class in Class::ALL {
            let names = ROUTES.get(reader, class.name())?.unwrap_or_default();
            self.chains.reroute(class, names.iter().filter_map(|name| self.chains.member_named(name)).collect());
        }
        for provider in self.providers() {
            let stored = KEYS.get(reader, &provider.settings.name)?;
            provider
                .replace_key(stored.filter(|stored| stored.settings == settings_of(provider)).map(|stored| stored.key));
        }
        Ok(())
    }

    pub fn providers(&self) -> impl Iterator<Item = &Provider> {
        self.sources.iter().map(|source| &source.provider)
    }

    /// An agent or a shared model.
    pub fn named(&self, name: &str, language: Language) -> Granted<Member> {
        self.chains.member_named(name).ok_or_else(|| {
            let known = Vec::from_iter(self.chains.names()).join(", ");
            Denial::Invalid(say!(language, "model-not-here", name = shorten(name, LONGEST_QUOTE), known = known))
        })
    }

    /// With no names, the settings hold again.
    pub async fn reroute(&self, class: Class, names: Vec<String>, language: Language) -> Granted<()> {
        let mut chain = Vec::new();
        for name in names {
            let name = self.named(&name, language)?.name;
            chain.extend((!chain.contains(&name)).then_some(name));
        }
        self.store.write(move |tx| ROUTES.put(tx, class.name(), &chain)).await?;
        self.take_up_choices().await
    }

    /// With no key, the settings hold again. The provider's faults are forgotten, so that it is tried at once.
    pub async fn replace_key(&self, name: &str, key: Option<&str>, language: Language) -> Granted<()> {
        let provider = self.providers().find(|provider| provider.settings.name == name).ok_or_else(|| {
            let known = Vec::from_iter(self.providers().map(|provider| provider.settings.name.as_str())).join(", ");
            Denial::Missing(say!(language, "team-one-of", name = shorten(name, LONGEST_QUOTE), known = known))
        })?;
        if key.is_some_and(|key| {
            !(1..=LONGEST_KEY).contains(&key.len()) || !key.bytes().all(|each| each.is_ascii_graphic())
        }) {
            return Err(Denial::Invalid(say!(language, "provider-key-unfit", limit = LONGEST_KEY)));
        }
        let (owned, replacement) =
            (name.to_owned(), key.map(|key| Replacement { key: key.to_owned(), settings: settings_of(provider) }));
        let keep = self.store.write(move |tx| match &replacement {
            Some(replacement) => KEYS.put(tx, &owned, replacement),
            None => KEYS.remove(tx, &owned),
        });
        keep.await?;
        self.targets
            .iter()
            .filter(|target| target.source.provider.settings.name == name)
            .for_each(|target| target.reset());
        self.take_up_choices().await
    }

    async fn take_up_choices(&self) -> Granted<()> {
        self.store.read(|reader| self.recall_choices(reader)).await?;
        self.changes.send_replace(());
        Ok(())
    }
}
