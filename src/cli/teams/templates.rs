//! `caravan template`, which needs neither the store nor a model.

use std::path::Path;

use anyhow::{Error, Result};

use crate::agent::workspace::decode;
use crate::config::Home;
use crate::teams::templates::{self, Catalogue, Template, personas};
use crate::teams::verbs::TemplateVerb;
use crate::text::{Language, one_line, plain};

fn read(path: &Path, language: Language) -> Result<Template> {
    let (text, shown) = (crate::cli::read_bounded(path, templates::LARGEST_FILE)?, path.display());
    Template::parse(&text, &path.file_stem().unwrap_or_default().display().to_string(), language)
        .map_err(|fault| Error::msg(format!("{shown}: {}", plain(&fault))))
}

/// A folder holds TOML files, or else personas.
fn found_at(path: &Path, language: Language) -> Result<Vec<Template>> {
    let is_toml = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let Ok(entries) = path.read_dir() else { return Ok(vec![read(path, language)?]) };
    let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()).filter(|path| is_toml(path)));
    files.retain(|file| std::fs::read(file).is_ok_and(|bytes| decode(&bytes).to_lowercase().contains("[template")));
    files.sort();
    if files.is_empty() {
        personas::read(path, language)
    } else {
        files.iter().map(|file| read(file, language)).collect()
    }
}

pub fn perform(home: &Home, verb: &TemplateVerb, json: bool) -> Result<String> {
    let (catalogue, language) = (Catalogue::of(home), Language::of_system());
    let listed = match verb {
        TemplateVerb::List { query } => catalogue.search(query.as_deref().unwrap_or_default(), language),
        TemplateVerb::Show { name } if json => return Ok(serde_json::to_string(&catalogue.find(name, language)?)?),
        TemplateVerb::Show { name } => return Ok(catalogue.find(name, language)?.to_toml()?),
        TemplateVerb::Import { path } => {
            let found = found_at(path, language)?;
            found
                .into_iter()
                .map(|template| catalogue.install(&template).map(|_| (template, true)))
                .collect::<Result<_>>()?
        }
    };
    let summaries = Vec::from_iter(listed.iter().map(|(template, is_own)| template.summary(language, *is_own)));
    let lines = summaries.iter().map(|each| {
        format!("{:22} {:12} 👥 {:<2} {}", each.name, each.category, each.agents.len(), one_line(&each.description))
    });
    Ok(if json { serde_json::to_string(&summaries)? } else { Vec::from_iter(lines).join("\n") })
}
