//! Reads a checkout of TeamClaw: `config/` has its settings and users, and `data/` what each user has made.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::bot::{self, Bot, Owner};
use super::files::Recipient;
use super::settings::Setting;
use super::users::{Expert, User};
use super::{Haul, Move, Taken, reading};
use crate::config::{Kind, VARIABLES};
use crate::oasis::library;
use crate::people::credentials;
use crate::text::tell;

/// They mean the same to both programs, each by itself.
const CARRIED: [&str; 10] = [
    "PORT_AGENT",
    "PORT_OASIS",
    "PORT_SCHEDULER",
    "PORT_FRONTEND",
    "INTERNAL_TOKEN",
    "EXEC_TIMEOUT",
    "MAX_OUTPUT_LENGTH",
    "STT_MODEL",
    "TTS_MODEL",
    "TTS_VOICE",
];
const PROFILE: &str = "user_profile.txt";
const BARK_KEY: &str = "bark_key.txt";
/// What TeamClaw itself keeps among a user's files.
const NOT_FILES: [&str; 6] = ["oasis", "teams", "tg_chat_id.txt", "bark_config.json", BARK_KEY, PROFILE];

/// What has not been taken yet.
struct Variables(BTreeMap<String, String>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Whitelist {
    allowed: Vec<Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    username: String,
    chat_id: Option<ChatId>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ChatId {
    Number(i64),
    Text(String),
}

impl Listed {
    fn id(&self) -> Option<String> {
        let id = match self.chat_id.as_ref()? {
            ChatId::Number(id) => id.to_string(),
            ChatId::Text(id) => id.trim().to_owned(),
        };
        bot::is_person(Kind::Telegram, &id).then_some(id)
    }
}

pub fn read(moving: &Move<'_>) -> Taken<Haul> {
    let (home, mut haul) = (moving.from, Haul::default());
    let (env_file, users_file) = (home.join("config/.env"), home.join("config/users.json"));
    if !env_file.exists() && !users_file.exists() {
        let path = home.display().to_string();
        return Err(tell!("import-no-home", path = path, program = "TeamClaw", file = "config/.env"));
    }
    let mut variables = Variables(reading::env_file(&env_file)?);
    // Its template has such words in the place of secrets.
    variables.0.retain(|_, value| !value.starts_with("your_") && !value.starts_with("your-"));
    let hashes: BTreeMap<String, String> = reading::json(&users_file)?;
    let Whitelist { allowed } = reading::json(&home.join("data/telegram_whitelist.json"))?;

    let claims = |id: &String| allowed.iter().filter(|listed| listed.id().as_ref() == Some(id)).count();
    // Not by the id of a chat, which any user can claim.
    let is_said = |name: &&String| moving.operator.iter().any(|said| said.eq_ignore_ascii_case(name));
    let operator = hashes.keys().find(is_said).or(hashes.keys().next().filter(|_| hashes.len() == 1));
    let id_of = |name: &String| allowed.iter().filter(|listed| listed.username == *name).find_map(Listed::id);

    variables.model(&mut haul, moving);
    let owner = operator.and_then(id_of).map_or(Owner::Elsewhere, Owner::Is);
    variables.telegram(&mut haul, moving, &allowed, owner);
    variables.qq(&mut haul, moving);
    variables.add_rest(&mut haul);
    for (name, hash) in &hashes {
        let is_twin = haul.users.iter().any(|other| credentials::user(&other.name) == credentials::user(name));
        let user = if is_twin { Err(tell!("import-user-twin")) } else { user(home, name, hash, &mut haul) };
        let Some(user) = haul.report.attempt(&format!("users/{name}"), user) else { continue };
        let telegram_id = id_of(name).filter(|id| claims(id) == 1);
        haul.users.push(User { is_operator: Some(name) == operator, telegram_id, ..user });
    }
    for (name, _) in
        reading::entries(&home.join("data/user_files"))?.iter().filter(|(name, _)| !hashes.contains_key(name))
    {
        haul.report.leave(&format!("users/{name}"), tell!("import-no-account"));
    }
    if home.join("data/timeset/tasks.json").metadata().is_ok_and(|file| file.len() > "{}\r\n".len() as u64) {
        haul.report.leave("data/timeset/tasks.json", tell!("import-job"));
    }
    Ok(haul)
}

impl Variables {
    fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    fn model(&mut self, haul: &mut Haul, moving: &Move<'_>) {
        let [key, url, name, provider] =
            ["LLM_API_KEY", "LLM_BASE_URL", "LLM_MODEL", "LLM_PROVIDER"].map(|name| self.take(name));
        if !moving.current.chains.models.is_empty() {
            return haul.report.keep("model");
        } else if key.is_none() {
            return haul.report.leave("model", tell!("import-unset", name = "LLM_API_KEY"));
        }
        // TeamClaw's own defaults, and its way of telling the API from the model's name.
        let (url, name) = (url.unwrap_or("https://api.deepseek.com".into()), name.unwrap_or("deepseek-chat".into()));
        let hint = provider.as_ref().unwrap_or(&name).to_lowercase();
        let apis = [("google", "gemini"), ("gemini", "gemini"), ("anthropic", "anthropic"), ("claude", "anthropic")];
        let is_hinted =
            |word: &str| hint.contains(word) && (provider.is_some() || ["gemini", "claude"].contains(&word));
        let api = apis.into_iter().find(|(word, _)| is_hinted(word)).map(|(_, api)| api);
        let model = Setting::at(&["model"]).text(&["base_url"], Some(url)).text(&["api"], api);
        haul.settings.push(model.text(&["api_key"], key).text(&["name"], Some(name)));
    }

    fn telegram(&mut self, haul: &mut Haul, moving: &Move<'_>, whitelist: &[Listed], mut owner: Owner) {
        let older_list = self.take("TELEGRAM_ALLOWED_USERS").unwrap_or_default();
        let Some(token) = self.take("TELEGRAM_BOT_TOKEN") else { return };
        let mut people = Vec::from_iter(whitelist.iter().filter_map(Listed::id));
        for listed in whitelist.iter().filter(|listed| listed.id().is_none()) {
            haul.report.leave("bots.telegram", tell!("import-not-an-id", entry = listed.username));
        }
        if whitelist.is_empty() {
            let ids = older_list.split(',').map(str::trim).filter(|id| bot::is_person(Kind::Telegram, id));
            (people, owner) = (ids.map(str::to_owned).collect(), Owner::Unnamed);
        }
        add_bot(haul, moving, Kind::Telegram, vec![("token", token)], people, owner);
    }

    fn qq(&mut self, haul: &mut Haul, moving: &Move<'_>) {
        if let (Some(id), Some(secret)) = (self.take("QQ_APP_ID"), self.take("QQ_BOT_SECRET")) {
            add_bot(haul, moving, Kind::Qq, vec![("app_id", id), ("secret", secret)], Vec::new(), Owner::Unnamed);
        }
    }

    fn add_rest(mut self, haul: &mut Haul) {
        let key = self.take("OPENCLAW_API_KEY").or_else(|| self.take("OPENCLAW_GATEWAY_TOKEN"));
        let openclaw = Setting::at(&["openclaw"]).text(&["api_url"], self.take("OPENCLAW_API_URL"));
        haul.settings
            .push(openclaw.text(&["api_key"], key).text(&["sessions_file"], self.take("OPENCLAW_SESSIONS_FILE")));
        for (name, path) in VARIABLES.iter().filter(|(name, _)| CARRIED.contains(name)) {
            haul.settings.push(Setting::at(path).text(&[], self.take(name)));
        }
        haul.report.leave_unknown("config/.env", self.0.keys());
    }
}

fn add_bot(
    haul: &mut Haul,
    moving: &Move<'_>,
    kind: Kind,
    connection: Vec<(&'static str, String)>,
    people: Vec<String>,
    owner: Owner,
) {
    haul.has_bots = true;
    if people.is_empty() {
        haul.report.leave(&format!("bots.{}", kind.name()), tell!("import-open"));
    }
    let (name, groups) = (kind.name().to_owned(), Vec::new());
    Bot { name, kind, connection, people, groups, owner, agent: None }.add_to(haul, moving);
}

fn user(home: &Path, name: &str, sha256: &str, haul: &mut Haul) -> Taken<User> {
    // The name is a folder's too.
    if !credentials::is_user_name(name) || name.starts_with('.') || name.contains(['/', '\\']) {
        return Err(tell!("user-name"));
    }
    let password_hash = credentials::hash_digest(sha256).ok_or_else(|| tell!("import-user-hash"))?;
    let (item, folder) = (format!("users/{name}"), home.join("data/user_files").join(name));
    let (experts, workflows) = (Vec::new(), Vec::new());
    let mut user =
        User { name: name.to_owned(), password_hash, is_operator: false, telegram_id: None, experts, workflows };

    let own_experts = home.join("data/oasis_user_experts").join(format!("{name}.json"));
    let mut places = vec![(String::new(), folder.clone(), own_experts)];
    for (team, path) in reading::entries(&folder.join("teams"))? {
        if ["internal_agents.json", "external_agents.json"].iter().any(|file| path.join(file).exists()) {
            haul.report.leave(&format!("{item}/teams/{team}"), tell!("import-team-agents"));
        }
        places.push((format!("{team}-"), path.clone(), path.join("oasis_experts.json")));
    }
    for (prefix, place, experts) in places {
        user.experts.extend(haul.report.attempt(&item, reading::json::<Vec<Expert>>(&experts)).unwrap_or_default());
        for (file, path) in reading::entries(&place.join("oasis/yaml"))? {
            let Some(stem) = library::stem(&file) else { continue };
            let text = haul.report.attempt(&item, reading::required_text(&path));
            user.workflows.extend(text.map(|text| (format!("{prefix}{stem}"), text)));
        }
    }
    if folder.is_dir() {
        let except = NOT_FILES.map(|name| folder.join(name));
        haul.add_folder(&format!("{item}/files"), &folder, Recipient::User(name.to_owned()), "", &except);
        let kind = folder.join(PROFILE).symlink_metadata().map(|found| found.file_type());
        let files = haul.folders.last_mut().filter(|last| last.item == format!("{item}/files"));
        match kind.ok().zip(files) {
            Some((kind, files)) if kind.is_file() => files.files.push((folder.join(PROFILE), "USER.md".to_owned())),
            Some(_) => haul.report.leave(&format!("{item}/{PROFILE}"), tell!("import-link")),
            None => {}
        }
    }
    if folder.join(BARK_KEY).exists() {
        haul.report.leave(&format!("{item}/{BARK_KEY}"), tell!("import-bark"));
    }
    Ok(user)
}
