//! Team templates, in ClawTeam's TOML format. Keys that it lacks, such as `role` and `after`, are ours.

mod catalogue;
pub mod personas;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::catalogue::Catalogue;
use super::roster::MOST_MEMBERS;
use super::runtimes::{Backend, Runtime};
use super::{is_same, slug};
use crate::config::likely_meant;
use crate::text::{Language, say};

pub const LARGEST_FILE: usize = 4 << 20;
const MOST_TASKS: usize = 100;
const LONGEST_NAME: usize = 50;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Template {
    pub name: String,
    pub title: String,
    pub description: String,
    pub emoji: Option<String>,
    pub color: Option<String>,
    pub category: String,
    pub tags: Vec<String>,
    pub deliverable: String,
    pub zh: Option<Translation>,
    pub command: Option<Command>,
    pub backend: Backend,
    pub leader: Option<Role>,
    pub agents: Vec<Role>,
    pub tasks: Vec<Seed>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Translation {
    title: String,
    description: String,
    tags: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "a list of words")]
pub enum Command {
    Words(Vec<String>),
    Line(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Role {
    pub name: String,
    #[serde(default = "usual_type")]
    pub r#type: String,
    pub emoji: Option<String>,
    #[serde(default)]
    pub role: String,
    /// Its standing instructions.
    #[serde(default)]
    pub task: String,
    pub command: Option<Command>,
    /// The label of the workers that it runs on.
    pub on: Option<String>,
}

fn usual_type() -> String {
    "general-purpose".to_owned()
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Seed {
    pub subject: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub owner: String,
    /// The owners of earlier tasks that it needs.
    #[serde(default)]
    pub after: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct File {
    template: Template,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TemplateSummary)]
pub struct Summary {
    pub name: String,
    title: String,
    pub description: String,
    #[schema(required)]
    emoji: Option<String>,
    pub category: String,
    source: &'static str,
    pub agents: Vec<String>,
}

/// With its keys in lower case.
fn lowered(value: toml::Value) -> toml::Value {
    match value {
        toml::Value::Table(table) => toml::Value::Table(
            table.into_iter().map(|(key, value)| (key.trim().to_lowercase(), lowered(value))).collect(),
        ),
        toml::Value::Array(items) => toml::Value::Array(items.into_iter().map(lowered).collect()),
        value => value,
    }
}

/// Other unknown keys are ignored, but this one would leave out members or tasks unseen.
fn misspelt_list(file: &toml::Value) -> Option<(&str, &'static str)> {
    let mut unknown =
        file.get("template")?.as_table()?.keys().filter(|key| !["agents", "tasks", "tags"].contains(&key.as_str()));
    unknown.find_map(|key| Some((key.as_str(), likely_meant(key, ["agents", "tasks"])?)))
}

impl Template {
    /// `stem` is its name unless it has its own. The error is Markdown.
    pub fn parse(text: &str, stem: &str, language: Language) -> Result<Self, String> {
        if text.len() > LARGEST_FILE {
            return Err(say!(language, "template-too-large", limit = LARGEST_FILE >> 20));
        }
        let text = crate::text::unfenced(text);
        let fault = |error: toml::de::Error| {
            let cause = say!(language, "template-toml", cause = error.message());
            let line =
                error.span().and_then(|span| text.get(..span.start)).map(|before| before.matches('\n').count() + 1);
            line.map(|line| format!("{} ", say!(language, "workflow-line", line = line))).unwrap_or_default() + &cause
        };
        let tree = lowered(toml::Value::Table(toml::from_str(&text).map_err(fault)?));
        if let Some((key, meant)) = misspelt_list(&tree) {
            return Err(say!(language, "workflow-misspelt-key", key = key, meant = meant));
        }
        // Only a reading of the text itself knows a fault's line.
        let loose = tree.try_into::<File>();
        let File { mut template } =
            loose.or_else(|loose| toml::from_str::<File>(&text).and(Err(loose))).map_err(fault)?;
        template.name = if template.name.trim().is_empty() { stem } else { template.name.trim() }.to_owned();
        template.leader.iter_mut().chain(&mut template.agents).for_each(|role| role.name = role.name.trim().to_owned());
        template.check(language).map(|()| template)
    }

    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(&File { template: self.clone() })
    }

    fn check(&self, language: Language) -> Result<(), String> {
        let roles = self.roles();
        if self.leader.is_none() && (self.agents.is_empty() || self.category != personas::CATEGORY) {
            return Err(say!(language, "template-no-leader"));
        }
        if roles.len() > MOST_MEMBERS || self.tasks.len() > MOST_TASKS {
            return Err(say!(language, "template-too-many", agents = MOST_MEMBERS, tasks = MOST_TASKS));
        }
        let is_name = |name: &str| {
            (1..=LONGEST_NAME).contains(&name.chars().count())
                && !name.starts_with('.')
                && name.chars().all(|each| each.is_alphanumeric() || " ._-".contains(each))
        };
        if let Some(name) =
            [&self.name].into_iter().chain(roles.iter().map(|role| &role.name)).find(|name| !is_name(name))
        {
            return Err(say!(language, "template-name", name = name, limit = LONGEST_NAME));
        }
        for (place, role) in roles.iter().enumerate() {
            if roles[..place].iter().any(|other| is_same(&slug(&other.name), &slug(&role.name))) {
                return Err(say!(language, "team-name-taken", name = role.name));
            }
            if role.command.as_ref().or(self.command.as_ref()).is_some_and(|command| command.runtime().is_none()) {
                return Err(say!(language, "template-command", name = role.name));
            }
        }
        for (place, task) in self.tasks.iter().enumerate() {
            let is_unknown =
                !task.owner.trim().is_empty() && roles.iter().all(|role| !is_same(&role.name, &task.owner));
            let is_late = |name: &&String| self.tasks[..place].iter().all(|earlier| !is_same(&earlier.owner, name));
            if let Some(name) = is_unknown.then_some(&task.owner).or(task.after.iter().find(is_late)) {
                return Err(say!(language, "template-owner", subject = task.subject, name = name));
            }
            super::board::check_seed(&task.subject, &task.description, language)
                .map_err(|denial| denial.explain(language))?;
        }
        Ok(())
    }

    /// The leader first.
    pub fn roles(&self) -> Vec<&Role> {
        self.leader.iter().chain(&self.agents).collect()
    }

    /// ClawTeam's own files, which have no category, mean Claude Code where they name no command.
    pub fn runtime_of(&self, role: &Role) -> Runtime {
        let usual = || Runtime::named(if self.category.is_empty() { "claude-code" } else { "native" });
        role.command.as_ref().or(self.command.as_ref()).and_then(Command::runtime).or_else(usual).unwrap_or_default()
    }

    /// For one that a model has written.
    pub fn without_commands(mut self) -> Self {
        self.leader.iter_mut().chain(&mut self.agents).for_each(|role| (role.command, role.on) = (None, None));
        Self { command: None, category: "custom".to_owned(), ..self }
    }

    pub fn summary(&self, language: Language, is_own: bool) -> Summary {
        Summary {
            name: self.name.clone(),
            title: self.title(language).to_owned(),
            description: self.description(language).to_owned(),
            emoji: self.emoji.clone(),
            category: self.category.clone(),
            source: if is_own { "user" } else { "builtin" },
            agents: self.roles().iter().map(|role| role.name.clone()).collect(),
        }
    }

    fn translation(&self, language: Language) -> Option<&Translation> {
        self.zh.as_ref().filter(|_| language == Language::Chinese)
    }

    pub fn title(&self, language: Language) -> &str {
        let titles = self.translation(language).map(|own| &own.title).into_iter().chain([&self.title]);
        titles.into_iter().find(|title| !title.is_empty()).unwrap_or(&self.name)
    }

    pub fn description(&self, language: Language) -> &str {
        self.translation(language).map_or(&self.description, |own| &own.description)
    }
}

impl Command {
    fn runtime(&self) -> Option<Runtime> {
        match self {
            Self::Words(words) => Runtime::of_words(words.clone()),
            Self::Line(line) => Runtime::named(line),
        }
    }
}

/// Fills `{goal}`, `{team_name}` and `{agent_name}`, in one pass. Other names stay, and doubled braces are single ones.
pub fn expand(text: &str, [goal, team, agent]: [&str; 3]) -> String {
    let pairs = [("{{", "{"), ("}}", "}"), ("{goal}", goal), ("{team_name}", team), ("{agent_name}", agent)];
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['{', '}']) {
        let (written, meant) = pairs
            .into_iter()
            .find(|(written, _)| rest[at..].starts_with(written))
            .unwrap_or((&rest[at..=at], &rest[at..=at]));
        expanded.extend([&rest[..at], meant]);
        rest = &rest[at + written.len()..];
    }
    expanded + rest
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn doubled_braces_give_any_text_back_and_a_goal_is_never_expanded_itself(text in "(\\{goal\\}|[{}a你 ]){0,12}") {
            let escaped = text.replace('{', "{{").replace('}', "}}");
            prop_assert_eq!(expand(&escaped, ["g", "t", "a"]), text.clone());
            prop_assert_eq!(expand("{agent_name} {other} {goal}", [&text, "t", "a"]), format!("a {{other}} {text}"));
        }
    }

    #[test]
    fn fuzz_templates() {
        let samples = [
            include_str!("../../../data/templates/code-review.toml"),
            include_str!("../../../data/templates/bug-hunt.toml"),
        ];
        crate::fuzz::fuzz(&samples, |text| {
            assert_eq!(expand(&text.replace('{', "{{").replace('}', "}}"), ["a"; 3]), text);
            let Ok(template) = Template::parse(text, "stem", Language::English) else { return false };
            let written = template.to_toml().unwrap();
            assert_eq!(Template::parse(&written, "stem", Language::English).unwrap().to_toml().unwrap(), written);
            true
        });
    }
}
