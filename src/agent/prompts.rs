//! The texts that models read. They are built in from `prompts/`; a copy in the home folder overrides one.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

use crate::config::read_text;
use crate::models::Message;

/// Fills `prompts/<file>.md`, in which `{{name}}` stands for a value.
macro_rules! prompt {
    ($prompts:expr, $file:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $prompts.fill(
            $file,
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $file, ".md")),
            &[$((stringify!($name), &$value)),*],
        )
    };
}
pub(crate) use prompt;

#[derive(Default)]
pub struct Prompts {
    overrides: HashMap<String, String>,
}

impl Prompts {
    /// Reads each `<group>/<name>.md` below `folder`.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut overrides = HashMap::new();
        for group in folder.read_dir().into_iter().flatten().flatten().filter(|group| group.path().is_dir()) {
            let files =
                group.path().read_dir().with_context(|| format!("{} cannot be read", group.path().display()))?;
            for file in files.flatten() {
                let path = format!("{}/{}", group.file_name().display(), file.file_name().display()).to_lowercase();
                if let Some(name) = path.strip_suffix(".md") {
                    overrides.extend(read_text(&file.path())?.map(|text| (name.to_owned(), text)));
                }
            }
        }
        Ok(Self { overrides })
    }

    /// One pass, so that braces inside a value stay as they are.
    pub fn fill(&self, file: &str, built_in: &str, values: &[(&str, &dyn std::fmt::Display)]) -> String {
        let template = self.overrides.get(file).map_or(built_in, String::as_str);
        let mut pieces = template.trim().split("{{");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let filled = piece.split_once("}}").and_then(|(name, rest)| {
                let (_, value) = values.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))?;
                Some(format!("{value}{rest}"))
            });
            text += &filled.unwrap_or_else(|| format!("{{{{{piece}"));
        }
        text
    }

    /// What the person added while a run was going.
    pub fn steers(&self, steers: &[String]) -> Vec<Message> {
        steers.iter().map(|text| Message::User(prompt!(self, "agent/steer", text = text))).collect()
    }

    /// A system prompt, followed by the chat's rules.
    pub fn with_rules(&self, system: String, rules: &[String]) -> String {
        if rules.is_empty() {
            return system;
        }
        format!("{system}\n\n{}", prompt!(self, "agent/rules", rules = format!("- {}", rules.join("\n- "))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_prompts() {
        let fill =
            |template: &str, values: &[(&str, &dyn std::fmt::Display)]| Prompts::default().fill("", template, values);
        assert_eq!(
            fill("{{ Goal }}, {{rules}}, {{x}} {{", &[("goal", &"{{rules}}"), ("rules", &1)]),
            "{{rules}}, 1, {{x}} {{"
        );
        crate::fuzz::fuzz(&["Do {{goal}} by {{ Rules }}.\n{\"a\": {\"b\": 1}}", "{{{{goal}}}} {{other}}"], |text| {
            assert_eq!(fill(text, &[]), text.trim());
            assert_eq!(fill("<{{goal}}>", &[("goal", &text), ("rules", &"R")]), format!("<{text}>"));
            fill(text, &[("goal", &"G")]) != text.trim()
        });
    }
}
