//! Reads a folder of Markdown personas, as the public catalogues of agents are kept, into templates.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::{LONGEST_NAME, Role, Template, usual_type};
use crate::agent::workspace::Workspace;
use crate::teams::roster::{self, MOST_MEMBERS};
use crate::teams::slug;
use crate::text::{Language, one_line, plain, shorten, tell};

pub const CATEGORY: &str = "imported";
const DEPTH: usize = 3;
const LONGEST_ROLE: usize = 160;
const NOT_PERSONAS: [&str; 7] =
    ["readme", "license", "contributing", "changelog", "code_of_conduct", "security", "pull_request_template"];

#[derive(Default, Deserialize)]
struct FrontMatter {
    name: Option<String>,
    description: Option<String>,
    emoji: Option<String>,
}

fn short_name(name: &str) -> String {
    slug(&name.to_lowercase()).chars().take(LONGEST_NAME - 4).collect()
}

fn role(stem: &str, text: &str) -> Role {
    let (front, body) = crate::text::front_matter(text).unwrap_or(("", text));
    // Many have a colon in an unquoted description, which is no YAML.
    let by_lines = || {
        let field = |name: &str| {
            front
                .lines()
                .find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim().trim_matches('"').to_owned()))
        };
        FrontMatter { name: field("name"), description: field("description"), emoji: field("emoji") }
    };
    let FrontMatter { name, description, emoji } = serde_yaml::from_str(front).unwrap_or_else(|_| by_lines());
    let first_line = body.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    Role {
        name: short_name(name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(stem)),
        r#type: usual_type(),
        emoji,
        role: shorten(&one_line(description.as_deref().or(first_line).unwrap_or_default()), LONGEST_ROLE),
        task: body.trim().replace('{', "{{").replace('}', "}}"),
        command: None,
        on: None,
    }
}

/// One for each folder that holds personas. A folder with a `SOUL.md` is one persona itself.
pub fn read(folder: &Path, language: Language) -> Result<Vec<Template>> {
    let unreadable = |path: &Path| tell!("workflow-unreadable", path = path.display().to_string());
    let (root, files) = (std::fs::canonicalize(folder).with_context(|| unreadable(folder))?, Workspace::at(folder)?);
    let mut groups = std::collections::BTreeMap::<String, Vec<Role>>::new();
    for file in files.files("", DEPTH) {
        let path = root.join(&file.path);
        let is_soul = |path: &Path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SOUL.md"));
        let persona = if is_soul(&path) { path.parent().unwrap_or(&path) } else { &path };
        let name = |path: Option<&Path>| {
            path.and_then(Path::file_stem).map(|name| name.display().to_string()).unwrap_or_default()
        };
        let is_aside = NOT_PERSONAS.contains(&name(Some(&path)).to_lowercase().split('.').next().unwrap_or_default())
            || !is_soul(&path) && path.with_file_name("SOUL.md").exists();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) && !is_aside {
            let mut role = role(&name(Some(persona)), &files.read_text(&file.path).with_context(|| unreadable(&path))?);
            roster::check_file(&file.path, &role.task, language)?;
            let group = groups.entry(short_name(&name(persona.parent()))).or_default();
            if group.iter().any(|other| other.name == role.name) {
                role.name = format!("{}-{}", role.name, group.len() + 1);
            }
            group.push(role);
        }
    }
    let mut templates = Vec::new();
    for (name, roles) in &groups {
        for (part, agents) in (1..).zip(roles.chunks(MOST_MEMBERS)) {
            let name = if part == 1 { name.clone() } else { format!("{name}-{part}") };
            let template =
                Template { name, category: CATEGORY.to_owned(), agents: agents.to_vec(), ..Template::default() };
            template.check(language).map_err(|fault| anyhow!(plain(&fault)))?;
            templates.push(template);
        }
    }
    Some(templates)
        .filter(|templates| !templates.is_empty())
        .with_context(|| tell!("template-no-personas", path = folder.display().to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_personas() {
        crate::fuzz::fuzz(
            &["---\nname: \"Ada 甲\"\ndescription: Does: this\nemoji: 🐪\n---\n# Ada\n\nWrites {code}."],
            |text| {
                let Role { name, role, .. } = role("stem", text);
                assert!(
                    name.chars().count() <= LONGEST_NAME && !name.contains(['/', '\\', '.']) && !role.contains('\n')
                );
                true
            },
        );
    }
}
