//! Reads OpenClaw's state folder: `openclaw.json`, its databases, and its agents' workspaces.

mod bots;
mod databases;
mod document;
mod mcp;
mod models;
mod schema;
mod values;
mod workspaces;

use self::databases::State;
use self::schema::{Agent, Settings};
use self::values::Values;
use super::{Haul, Move, Taken, reading};
use crate::text::tell;

const SETTINGS: &str = "openclaw.json";
const USUAL_AGENT: &str = "main";
/// OpenClaw's notes to itself.
const NOT_SETTINGS: [&str; 3] = ["$schema", "meta", "wizard"];

/// All that is known of one OpenClaw.
struct Installation<'a> {
    settings: &'a Settings,
    state: &'a State,
    values: Values<'a>,
    /// It becomes the assistant.
    main: Agent,
    others: Vec<Agent>,
}

pub fn read(moving: &Move<'_>) -> Taken<Haul> {
    let (home, file, mut haul) = (moving.from, moving.from.join(SETTINGS), Haul::default());
    if !file.exists() {
        return Err(tell!("import-no-home", path = home.display().to_string(), program = "OpenClaw", file = SETTINGS));
    }
    let settings: Settings = document::read(&file)?;
    let state = haul.report.attempt("state", State::read(home)).unwrap_or_else(State::unreadable);
    let values = Values::new(home, &settings, &state.secrets, reading::env_file(&home.join(".env"))?);
    let (main, others) = roster(&settings);
    let installation = Installation { settings: &settings, state: &state, values, main, others };

    installation.add_models(&mut haul, moving.current);
    installation.add_bots(&mut haul, moving);
    installation.add_servers(&mut haul);
    installation.add_workspaces(&mut haul);
    for name in &state.jobs {
        haul.report.leave(&format!("cron/{name}"), tell!("import-job"));
    }
    haul.report.leave_unknown(SETTINGS, settings.rest.keys().filter(|key| !NOT_SETTINGS.contains(&key.as_str())));
    Ok(haul)
}

fn roster(settings: &Settings) -> (Agent, Vec<Agent>) {
    let entries = settings.agents.entries.iter().map(|(id, agent)| Agent { id: id.clone(), ..agent.clone() });
    let mut agents = Vec::from_iter(settings.agents.list.iter().cloned().chain(entries));
    agents.iter_mut().for_each(|agent| agent.id = agent.id.trim().to_lowercase());
    agents.sort_by_key(|agent| (!agent.default, agent.id != USUAL_AGENT));
    let mut agents = agents.into_iter();
    (agents.next().unwrap_or_else(|| Agent { id: USUAL_AGENT.to_owned(), ..Agent::default() }), agents.collect())
}
