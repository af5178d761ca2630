//! The templates that are built in, and the operator's own, which outrank them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use parking_lot::Mutex;

use super::{Role, Template};
use crate::agent::workspace::decode;
use crate::denial::{Denial, Granted};
use crate::teams::{is_same, slug};
use crate::text::{Language, say, shorten};

#[derive(rust_embed::Embed)]
#[folder = "data/templates"]
struct Files;

/// The built-in ones that have been read. The operator's may change, and are read each time.
static PARSED: Mutex<BTreeMap<String, Template>> = Mutex::new(BTreeMap::new());

/// With the folder of the operator's own.
pub struct Catalogue(PathBuf);

pub const CATEGORIES: [&str; 8] =
    ["engineering", "research", "business", "marketing", "writing", "learning", "finance", "life"];

impl Catalogue {
    pub fn of(home: &crate::config::Home) -> Self {
        Self(home.folder("templates"))
    }

    pub fn categories(language: Language) -> impl Iterator<Item = (&'static str, String)> {
        let names = say!(language, "template-categories");
        CATEGORIES.into_iter().zip(Vec::from_iter(names.split(',').map(|name| name.trim().to_owned())))
    }

    /// Each by its file's stem in lower case, with whether it is the operator's. None is read yet.
    fn stems(&self) -> BTreeMap<String, Option<PathBuf>> {
        let stem = |file: &str| file.to_lowercase().strip_suffix(".toml").map(str::to_owned);
        let own = self
            .0
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|file| Some((stem(file.file_name().to_str()?)?, Some(file.path()))));
        Files::iter().filter_map(|file| Some((stem(&file)?, None))).chain(own).collect()
    }

    fn read(stem: &str, path: Option<&PathBuf>, language: Language) -> Granted<Template> {
        let place = path.map_or_else(|| stem.to_owned(), |path| path.display().to_string());
        let faulty =
            |fault: String| Denial::Invalid(format!("{} {fault}", say!(language, "template-faulty", name = place)));
        let parse = |bytes: &[u8]| Template::parse(&decode(bytes), stem, language).map_err(faulty);
        if let Some(path) = path {
            return parse(&std::fs::read(path).map_err(|error| faulty(error.to_string()))?);
        }
        Ok(match PARSED.lock().entry(stem.to_owned()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                let bytes = Files::get(&format!("{stem}.toml")).map(|file| file.data).unwrap_or_default();
                place.insert(parse(&bytes)?).clone()
            }
        })
    }

    /// By name, each with whether it is the operator's. One that is faulty is logged, and left out.
    pub fn all(&self, language: Language) -> Vec<(Template, bool)> {
        let read = |(stem, path): (String, Option<PathBuf>)| {
            Some((
                Self::read(&stem, path.as_ref(), language).inspect_err(|fault| tracing::warn!("{fault}")).ok()?,
                path.is_some(),
            ))
        };
        self.stems().into_iter().filter_map(read).collect()
    }

    /// By its name, or its title in either language.
    pub fn find(&self, name: &str, language: Language) -> Granted<Template> {
        let (stems, stem) = (self.stems(), name.trim().to_lowercase());
        if let Some(path) = stems.get(&stem) {
            return Self::read(&stem, path.as_ref(), language);
        }
        let is_meant = |template: &Template| {
            is_same(&slug(&template.name), &slug(name))
                || Language::ALL.iter().any(|each| is_same(template.title(*each), name))
        };
        self.all(language).into_iter().map(|(template, _)| template).find(is_meant).ok_or_else(|| {
            let (name, meant) = (
                shorten(&stem, 60),
                crate::config::likely_meant(&shorten(&stem, 60), stems.keys().map(String::as_str)),
            );
            let hint = meant.map(|meant| format!(" {}", say!(language, "workflow-meant", meant = meant)));
            Denial::Missing(say!(language, "template-unknown", name = name) + &hint.unwrap_or_default())
        })
    }

    /// An agent by its name, with or without `<template>/` before it.
    pub fn agent(&self, name: &str, language: Language) -> Granted<(Template, Role)> {
        let (templates, wanted) = match name.split_once('/') {
            Some((template, agent)) => (vec![self.find(template, language)?], agent),
            None => (self.all(language).into_iter().map(|(template, _)| template).collect(), name),
        };
        let with_role = |template: Template| {
            let role = template.roles().into_iter().find(|role| is_same(&role.name, wanted))?.clone();
            Some((template, role))
        };
        templates
            .into_iter()
            .find_map(with_role)
            .ok_or_else(|| Denial::Missing(say!(language, "template-no-agent", name = shorten(name, 60))))
    }

    /// Those of a category, by its name in either language, or else those that have all the words.
    pub fn search(&self, query: &str, language: Language) -> Vec<(Template, bool)> {
        let category = Language::ALL
            .into_iter()
            .flat_map(Self::categories)
            .find(|(id, name)| is_same(name, query) || is_same(id, query));
        let words = Vec::from_iter(query.split_whitespace().map(str::to_lowercase));
        let fits = |template: &Template| {
            let texts = Language::ALL.into_iter().flat_map(|each| [template.title(each), template.description(each)]);
            let tags = template
                .tags
                .iter()
                .chain(template.zh.iter().flat_map(|own| &own.tags))
                .chain([&template.name, &template.category]);
            let names = template.roles().into_iter().map(|role| role.name.as_str());
            let text = Vec::from_iter(texts.chain(tags.map(String::as_str)).chain(names)).join(" ").to_lowercase();
            category
                .as_ref()
                .map_or_else(|| words.iter().all(|word| text.contains(word)), |(id, _)| template.category == *id)
        };
        self.all(language).into_iter().filter(|(template, _)| fits(template)).collect()
    }

    pub fn has_own(&self, name: &str) -> bool {
        self.stems().get(&name.to_lowercase()).is_some_and(Option::is_some)
    }

    /// Over any of the operator's that has its name.
    pub fn install(&self, template: &Template) -> anyhow::Result<PathBuf> {
        let path = self.0.join(format!("{}.toml", template.name.to_lowercase()));
        crate::disk::make_private_folder(&self.0)?;
        crate::disk::replace_file(&path, template.to_toml()?.as_bytes())?;
        Ok(path)
    }
}
