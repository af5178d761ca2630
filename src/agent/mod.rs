//! What an agent is, and what it knows when it speaks: prompts, rules, history, memory and skills.

pub mod history;
pub mod memory;
mod prompts;
pub mod rules;
pub mod skills;
pub mod workspace;

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub use prompts::Prompts;
pub(crate) use prompts::prompt;

use crate::text::Language;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    /// What models call it, in every language.
    pub id: String,
    pub name: String,
    pub persona: String,
}

pub static EXPERTS: LazyLock<Roster> =
    LazyLock::new(|| crate::catalogue::parse(include_str!("../../data/experts.yaml")));
pub static GENERAL_TEAM: LazyLock<Roster> =
    LazyLock::new(|| crate::catalogue::parse(include_str!("../../data/teams/general.yaml")));

/// The id and persona of each agent that can work alone: all but the leader.
pub fn catalogue() -> impl Iterator<Item = (&'static str, &'static str)> {
    GENERAL_TEAM.0.iter().skip(1).chain(&EXPERTS.0).map(|agent| (agent.id.as_str(), agent.persona.as_str()))
}

/// Agents as the catalogue lists them.
#[derive(Deserialize)]
pub struct Roster(pub Vec<Listed>);

#[derive(Deserialize)]
pub struct Listed {
    pub id: String,
    pub emoji: Option<String>,
    pub temperature: Option<f64>,
    name: HashMap<Language, String>,
    persona: String,
}

impl Roster {
    pub fn cast(&self, language: Language) -> Vec<Agent> {
        let agent = |Listed { id, name, persona, .. }: &Listed| Agent {
            id: id.clone(),
            name: name.get(&language).unwrap_or(id).clone(),
            persona: persona.trim().to_owned(),
        };
        self.0.iter().map(agent).collect()
    }
}
