//! Workspaces, which go to the operator alone, and skills.

use std::path::{Path, PathBuf};

use super::Installation;
use super::schema::Agent;
use crate::agent::skills;
use crate::import::files::Recipient;
use crate::import::settings::fit_name;
use crate::import::{Haul, Taken, reading};
use crate::text::tell;

/// It often holds keys, and a search of the memory would put them in a prompt.
const TOOLS: &str = "TOOLS.md";
/// They drive turns that nobody asked for, which Caravan does not take.
const RITUALS: [&str; 3] = ["BOOTSTRAP.md", "BOOT.md", "HEARTBEAT.md"];

impl Installation<'_> {
    pub fn add_workspaces(&self, haul: &mut Haul) {
        let (home, mut found) = (self.values.home, Vec::<(String, String, PathBuf)>::new());
        let others = self.others.iter().map(|agent| (agent, format!("agents/{}/", fit_name(&agent.id))));
        for (agent, into) in [(&self.main, String::new())].into_iter().chain(others) {
            let item = format!("workspace/{into}").trim_end_matches('/').to_owned();
            let path = haul.report.attempt(&item, self.workspace_of(agent)).flatten();
            found.extend(
                path.filter(|path| found.iter().all(|(.., known)| known != path)).map(|path| (item, into, path)),
            );
        }
        for (item, into, path) in &found {
            let unwanted = RITUALS.into_iter().chain([TOOLS, "skills"]).map(|name| path.join(name));
            // A workspace may hold the others, or all of OpenClaw's state.
            let nested = found.iter().map(|(.., other)| other.clone()).chain([home.to_owned()]);
            if path == home {
                haul.report.leave(item, tell!("import-workspace-is-home"));
                continue;
            }
            haul.add_folder(item, path, Recipient::Operator, into, &Vec::from_iter(unwanted.chain(nested)));
            if path.join(TOOLS).exists() {
                haul.report.leave(&format!("{item}/{TOOLS}"), tell!("import-tools-file"));
            }
            for name in RITUALS.into_iter().filter(|name| path.join(name).exists()) {
                haul.report.leave(&format!("{item}/{name}"), tell!("import-ritual"));
            }
        }

        // In OpenClaw's order, in which the first of a name hides the rest.
        let own = found.iter().flat_map(|(.., path)| ["skills", ".agents/skills"].map(|name| path.join(name)));
        own.for_each(|folder| add_skills(haul, &folder, &Recipient::Operator, skills::FOLDER));
        for folder in [home.with_file_name(".agents").join("skills"), home.join("skills")] {
            add_skills(haul, &folder, &Recipient::Everyone, "");
        }
    }

    /// `None` for an agent that has not had a turn yet.
    fn workspace_of(&self, agent: &Agent) -> Taken<Option<PathBuf>> {
        let (values, is_main) = (&self.values, agent.id == self.main.id);
        let root = self.settings.agents.defaults.workspace.as_ref().map(|root| values.path(root)).transpose()?;
        let moved =
            values.variable("OPENCLAW_WORKSPACE_DIR").filter(|_| is_main).map(|path| reading::expand_home(&path));
        let (path, is_named) = match (&agent.workspace, root.or(moved)) {
            (Some(own), _) => (values.path(own)?, true),
            (None, Some(root)) if is_main && (self.others.is_empty() || !root.join(&agent.id).is_dir()) => (root, true),
            (None, Some(root)) if root.join(&agent.id).is_dir() => (root.join(&agent.id), false),
            (None, _) => {
                let own = values.home.join(format!("workspace-{}", agent.id));
                (if is_main && !own.is_dir() { values.home.join("workspace") } else { own }, false)
            }
        };
        match path.canonicalize() {
            Err(error) if is_named => Err(reading::unreadable(&path, error)),
            found => Ok(found.ok()),
        }
    }
}

fn add_skills(haul: &mut Haul, folder: &Path, recipient: &Recipient, into: &str) {
    let entries = haul.report.attempt("skills", reading::entries(folder)).unwrap_or_default();
    for (name, path) in entries.into_iter().filter(|(_, path)| path.is_dir()) {
        let item = format!("skills/{name}");
        let files = haul.report.attempt(&item, reading::entries(&path)).unwrap_or_default();
        if haul.folders.iter().any(|known| known.item == item) {
            haul.report.leave(&path.display().to_string(), tell!("import-skill-hidden"));
        } else if files.iter().any(|(file, _)| file.eq_ignore_ascii_case("SKILL.md")) {
            haul.add_folder(&item, &path, recipient.clone(), &format!("{into}{name}/"), &[]);
        } else {
            haul.report.leave(&item, tell!("import-not-a-skill"));
        }
    }
}
