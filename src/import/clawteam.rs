//! Reads ClawTeam's folder of JSON files.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::teams::{Task, Team};
use super::{Haul, Report, Taken, reading};
use crate::teams::templates::Template;
use crate::text::{Language, plain, tell};

pub const USUAL_HOME: &str = "~/.clawteam";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    data_dir: String,
    user: String,
    transport: String,
    workspace: String,
    default_backend: String,
    skip_permissions: bool,
    profiles: BTreeMap<String, IgnoredAny>,
    presets: BTreeMap<String, IgnoredAny>,
}

pub fn read(home: &Path) -> Taken<Haul> {
    let (settings, mut haul): (Settings, _) = (reading::json(&home.join("config.json"))?, Haul::default());
    // The variable is about the ClawTeam of this account, and not about a folder from elsewhere.
    let is_usual = reading::expand_home(USUAL_HOME).canonicalize().is_ok_and(|usual| usual == home);
    let data = reading::variable("CLAWTEAM_DATA_DIR").filter(|_| is_usual).unwrap_or_else(|| settings.data_dir.clone());
    let data = home.join(reading::expand_home(&data));
    if [home.join("config.json"), home.join("templates"), data.join("teams")].iter().all(|path| !path.exists()) {
        return Err(tell!("import-no-home", path = home.display().to_string(), program = "ClawTeam", file = "teams"));
    }
    if !data.is_dir() {
        haul.report.leave("teams", tell!("import-missing", path = data.display().to_string()));
    }
    settings.add_to(&mut haul);
    for (file, path) in reading::entries(&home.join("templates"))? {
        let Some(stem) = file.to_lowercase().strip_suffix(".toml").map(str::to_owned) else { continue };
        let parse = |text: String| Template::parse(&text, &stem, Language::of_system()).map_err(|fault| plain(&fault));
        let template = reading::required_text(&path).and_then(parse);
        haul.templates.extend(haul.report.attempt(&format!("templates/{stem}"), template));
    }
    for (name, _) in reading::entries(&data.join("teams"))?.iter().filter(|(_, path)| path.is_dir()) {
        let team = team(&data, name, &mut haul.report);
        haul.teams.extend(haul.report.attempt(&format!("teams/{name}"), team));
    }
    Ok(haul)
}

impl Settings {
    fn add_to(self, haul: &mut Haul) {
        let Self { user, transport, workspace, default_backend, .. } = self;
        let defaults =
            [("default_backend", default_backend), ("workspace", workspace), ("transport", transport), ("user", user)];
        haul.team_defaults.extend(defaults.into_iter().filter(|(_, value)| !value.is_empty()));
        if self.skip_permissions {
            haul.report.leave("config.skip_permissions", tell!("import-skip-permissions"));
        }
        haul.report.leave_unknown("config.profiles", self.profiles.keys());
        haul.report.leave_unknown("config.presets", self.presets.keys());
    }
}

fn document<T: DeserializeOwned>(path: &Path) -> Taken<T> {
    reading::parse_json(&reading::required_text(path)?, path)
}

fn team(data: &Path, name: &str, report: &mut Report) -> Taken<Team> {
    let (folder, item) = (data.join("teams").join(name), format!("teams/{name}"));
    let mut team: Team = document(&folder.join("config.json"))?;
    team.tasks = documents(&data.join("tasks").join(name), "task-", &item, report)?;
    team.tasks.sort_by_key(|task: &Task| task.created_at);
    team.costs = documents(&data.join("costs").join(name), "cost-", &item, report)?;

    let holds_any = |folder: &Path| reading::entries(folder).is_ok_and(|entries| !entries.is_empty());
    let has_mail = reading::entries(&folder.join("inboxes"))?.iter().any(|(_, inbox)| holds_any(inbox));
    let others = ["plans", "snapshots", "workspaces"].into_iter().filter(|kind| holds_any(&data.join(kind).join(name)));
    let staying = Vec::from_iter(has_mail.then_some("inboxes").into_iter().chain(others));
    if !staying.is_empty() {
        report.leave(&item, tell!("import-team-rest", names = staying.join(", ")));
    }
    Ok(team)
}

fn documents<T: DeserializeOwned>(folder: &Path, prefix: &str, team: &str, report: &mut Report) -> Taken<Vec<T>> {
    let files = reading::entries(folder)?.into_iter();
    let files = files.filter(|(name, _)| name.starts_with(prefix) && name.ends_with(".json"));
    Ok(files.filter_map(|(name, path)| report.attempt(&format!("{team}/{name}"), document(&path))).collect())
}
