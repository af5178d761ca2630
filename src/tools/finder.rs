//! Finds tools and skills by their words, so that none but the core costs tokens until it is needed.

use anyhow::{Context, Result};
use futures_util::future::join_all;
use tokio::task::block_in_place;

use super::kit::{Kit, lines};
use super::worlds;
use crate::agent::memory::words_of;
use crate::agent::prompt;
use crate::agent::workspace::Workspace;
use crate::approvals::Wanted;
use crate::models::Tool;
use crate::runs::CallId;
use crate::text::{one_line, shorten};

const MOST_FOUND: usize = 6;
const LONGEST_DESCRIPTION: usize = 600;
const LONGEST_SCHEMA: usize = 4000;
const LONGEST_SKILL: usize = 40_000;
/// For the names of all skills, in every prompt.
const MOST_NAME_BYTES: usize = 1200;

struct Candidate {
    name: String,
    description: String,
    usage: String,
}

impl From<&Tool> for Candidate {
    fn from(Tool { name, description, parameters }: &Tool) -> Self {
        Self {
            name: name.clone(),
            description: description.clone(),
            usage: format!("arguments: {}", shorten(parameters.get(), LONGEST_SCHEMA)),
        }
    }
}

impl Kit {
    /// The part of a system prompt that tells of tools.
    pub fn guide(&self, workspace: Option<&Workspace>) -> Vec<String> {
        let (prompts, mut skills) = (&self.services.prompts, self.services.skills.names(workspace).join(", "));
        if skills.len() > MOST_NAME_BYTES {
            skills.replace_range(skills.floor_char_boundary(MOST_NAME_BYTES).., "…");
        }
        let servers = self.servers().map(|server| server.settings.name.as_str()).collect::<Vec<_>>().join(", ");
        let skills = (!skills.is_empty()).then(|| prompt!(prompts, "tools/skills", names = skills));
        let servers = (!servers.is_empty()).then(|| prompt!(prompts, "tools/servers", names = servers));
        [prompt!(prompts, "tools/guide")].into_iter().chain(skills).chain(servers).collect()
    }
}

pub async fn find(kit: &Kit, query: &str) -> String {
    let (services, mut troubles) = (&kit.services, Vec::new());
    let mut candidates: Vec<Candidate> = services.tools.catalogue.more.iter().map(Candidate::from).collect();
    for listed in join_all(kit.servers().map(|server| server.connect(kit.owner.id))).await {
        match listed {
            Ok(connection) => candidates.extend(connection.tools().map(Candidate::from)),
            Err(error) => troubles.push(format!("{error:#}")),
        }
    }
    candidates.retain(|candidate| kit.permits(&candidate.name));
    let workspace = services.memory.workspaces.find(&kit.owner);
    let skills = block_in_place(|| services.skills.all(workspace.as_ref()));
    candidates.extend(skills.into_iter().chain(worlds::skills(&services.prompts)).map(|skill| Candidate {
        usage: format!("a skill: call load_skill with the name {}", skill.name),
        name: skill.name,
        description: skill.description,
    }));
    let best = rank(&candidates, query).into_iter().take(MOST_FOUND).map(|Candidate { name, description, usage }| {
        format!("{name}: {}\n{usage}\n", shorten(&one_line(description), LONGEST_DESCRIPTION))
    });
    let mut best: Vec<String> = best.collect();
    if best.is_empty() {
        let names = candidates.iter().map(|candidate| candidate.name.as_str()).collect::<Vec<_>>().join(", ");
        best.push(format!("Nothing has those words. There are: {}", shorten(&names, LONGEST_SCHEMA)));
    }
    lines(best.into_iter().chain(troubles))
}

/// A word counts for more the fewer have it, and double in a name. Words match by their first letters.
fn rank<'a>(candidates: &'a [Candidate], query: &str) -> Vec<&'a Candidate> {
    let words: Vec<_> = candidates
        .iter()
        .map(|each| [words_of(&each.name), words_of(&shorten(&each.description, LONGEST_DESCRIPTION))])
        .collect();
    let mut scores = vec![0.0_f32; candidates.len()];
    for sought in words_of(&shorten(query, LONGEST_DESCRIPTION)) {
        let stem: String = sought.trim_end_matches('s').chars().take(6).collect();
        let likeness = |words: &[String]| match words.contains(&sought) {
            true => 1.0,
            false => f32::from(stem.len() > 2 && words.iter().any(|word| word.starts_with(&stem))) * 0.8,
        };
        let weights: Vec<f32> = words.iter().map(|[name, rest]| likeness(rest).max(2.0 * likeness(name))).collect();
        let total = weights.iter().sum::<f32>().max(1.0);
        scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight / total);
    }
    let mut ranked: Vec<_> = scores.into_iter().zip(candidates).filter(|(score, _)| *score > 0.0).collect();
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Returns the very text that was approved, whatever has become of the file meanwhile.
pub async fn load_skill(kit: &Kit, id: CallId, name: &str) -> Result<String> {
    let skill = kit.services.skills.load(kit.services.memory.workspaces.find(&kit.owner).as_ref(), name);
    let skill = skill.or_else(|| worlds::skills(&kit.services.prompts).find(|skill| skill.name == name.trim()));
    let skill = skill.with_context(|| format!("there is no skill {name}"))?;
    let instructions = shorten(&skill.instructions, LONGEST_SKILL);
    if !skill.is_installed {
        kit.get_approval(id, Wanted::Skill { name: skill.name, instructions: instructions.clone() }).await?;
    }
    Ok(instructions)
}
