//! What a member runs on: our own models and tools, OpenClaw, or a program.

mod acp;
mod child;
mod headless;
mod passes;
#[cfg(unix)]
mod tmux;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub use self::child::{Errand, Host, Trouble};
pub use self::headless::{PERMISSION_SERVER, PERMISSION_TOOL};
pub use self::passes::{ADDRESS_VARIABLE, Admission, AtHome, Pass, Passes, Questions, TOKEN_VARIABLE};
use crate::agent::workspace::Workspace;
use crate::denial::{Denial, Granted};
use crate::models::Usage;
use crate::people::{self, Party};
use crate::route::Origin;
use crate::services::Services;
use crate::text::{Language, say};
use crate::topics;

pub const MOST_FILES_SENT: usize = 10;
const LONGEST_ANSWER: usize = 512 << 10;
const FOLDER_DEPTH: usize = 2;
const WAIT_FOR_OPENCLAW: std::time::Duration = std::time::Duration::from_secs(3);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runtime {
    #[default]
    Native,
    OpenClaw,
    Process(Program),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// Never empty. Once it is available, the first word is a whole path.
    pub command: Vec<String>,
    pub dialect: Dialect,
    pub backend: Backend,
    pub skips_permissions: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    Acp,
    ClaudeCode,
    Codex,
    Gemini,
    Hermes,
    Nanobot,
    OpenClaw,
    Plain,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    #[default]
    #[serde(alias = "Tmux", alias = "TMUX")]
    Tmux,
    #[serde(alias = "Subprocess", alias = "SUBPROCESS")]
    Subprocess,
}

/// Each with its program.
const KNOWN: [(&str, &str, Dialect); 6] = [
    ("claude-code", "claude", Dialect::ClaudeCode),
    ("codex", "codex", Dialect::Codex),
    ("gemini", "gemini", Dialect::Gemini),
    ("hermes", "hermes", Dialect::Hermes),
    ("nanobot", "nanobot", Dialect::Nanobot),
    ("openclaw-cli", "openclaw", Dialect::OpenClaw),
];

/// Where programs are looked for. By default it is where this process would.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Search {
    pub path: Option<OsString>,
    pub folder: Option<PathBuf>,
}

impl Search {
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        let path = self.path.clone().or_else(|| std::env::var_os("PATH"));
        which::which_in(program, path, self.folder.as_deref().unwrap_or(Path::new("/"))).ok()
    }
}

impl Backend {
    /// For one that was only suggested.
    pub fn or_available(self) -> Self {
        if self == Self::Tmux && cfg!(unix) && Search::default().find("tmux").is_some() {
            self
        } else {
            Self::Subprocess
        }
    }
}

impl Runtime {
    /// Of those that need no command line.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ["native", "openclaw"].into_iter().chain(KNOWN.map(|(name, ..)| name))
    }

    /// A runtime's name, or a command line.
    pub fn named(text: &str) -> Option<Self> {
        let name = text.trim().to_lowercase();
        match name.as_str() {
            "native" | "clawboo-native" | "caravan" => Some(Self::Native),
            "openclaw" => Some(Self::OpenClaw),
            _ if let Some((_, program, _)) = KNOWN.iter().find(|(known, ..)| *known == name) => {
                Self::of_words(vec![(*program).to_owned()])
            }
            _ => Self::of_words(shlex::split(text)?),
        }
    }

    /// `acp` before a command says that it speaks that protocol, where its own words do not.
    pub fn of_words(mut command: Vec<String>) -> Option<Self> {
        let is_marked = command.first()? == "acp";
        command.drain(..usize::from(is_marked));
        let program = Path::new(command.first()?).file_stem()?.to_str()?;
        let dialect = match KNOWN.iter().find(|(_, known, _)| *known == program) {
            _ if command == ["native"] => return Some(Self::Native),
            _ if is_marked
                || program.ends_with("-acp")
                || command[1..].iter().any(|word| ["acp", "--acp", "--experimental-acp"].contains(&word.as_str())) =>
            {
                Dialect::Acp
            }
            known => known.map_or(Dialect::Plain, |(.., dialect)| *dialect),
        };
        Some(Self::Process(Program { command, dialect, backend: Backend::Subprocess, skips_permissions: false }))
    }

    /// One that a person has chosen. Unlike a suggestion, OpenClaw must then answer now.
    pub async fn picked(services: &Services, origin: &Origin, name: &str) -> Granted<Self> {
        let (language, url) = (origin.language, services.openclaw.url.as_ref());
        let runtime =
            Self::named(name).ok_or_else(|| Denial::Invalid(say!(language, "template-command", name = name)))?;
        if runtime == Self::OpenClaw {
            let actor = services.store.read(|reader| people::known(reader, origin.actor)).await?;
            runtime.clone().available(services, &actor, &Search::default(), language)?;
            let place = url
                .and_then(|url| Some(format!("{}:{}", url.host()?, url.port_or_known_default()?)))
                .unwrap_or_default();
            if !matches!(
                tokio::time::timeout(WAIT_FOR_OPENCLAW, tokio::net::TcpStream::connect(&place)).await,
                Ok(Ok(_))
            ) {
                return Err(Denial::Conflict(say!(language, "runtime-openclaw-offline", place = place)));
            }
        }
        Ok(runtime)
    }

    /// As [`Self::named`] reads it.
    pub fn name(&self) -> String {
        match self {
            Self::Native => "native".to_owned(),
            Self::OpenClaw => "openclaw".to_owned(),
            Self::Process(Program { command, dialect, .. }) => {
                match KNOWN.iter().find(|(.., known)| known == dialect) {
                    Some((name, ..)) if command.len() == 1 => (*name).to_owned(),
                    _ => {
                        String::from(if *dialect == Dialect::Acp { "acp " } else { "" })
                            + &shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default()
                    }
                }
            }
        }
    }

    /// Headless, Codex has no network and Gemini no shell, unless they may skip permissions.
    pub fn reaches_board(&self) -> bool {
        matches!(self, Self::Process(program) if program.skips_permissions || !matches!(program.dialect, Dialect::Codex | Dialect::Gemini))
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Process(Program { dialect: Dialect::Plain | Dialect::Acp, .. }))
    }

    pub fn check_grant(services: &Services, actor: &Party, language: Language) -> Granted<()> {
        let is_granted = services.bots.is_operator(actor) || actor.is_among(&services.teams.settings.users);
        if is_granted { Ok(()) } else { Err(Denial::Forbidden(say!(language, "runtime-not-granted"))) }
    }

    /// Itself, with its program found, if this actor can use it now.
    pub fn available(
        mut self,
        services: &Services,
        actor: &Party,
        search: &Search,
        language: Language,
    ) -> Granted<Self> {
        let missing = |name: &str| Denial::Invalid(say!(language, "program-missing", name = name));
        match &mut self {
            Self::Native => {}
            Self::OpenClaw if !topics::may_use_openclaw(services, actor) => {
                return Err(Denial::Forbidden(say!(language, "openclaw-not-granted")));
            }
            Self::OpenClaw if services.openclaw.url.is_none() => {
                return Err(Denial::Invalid(say!(language, "runtime-no-openclaw")));
            }
            Self::OpenClaw => {}
            Self::Process(Program { command, backend, .. }) => {
                Self::check_grant(services, actor, language)?;
                command[0] = search.find(&command[0]).ok_or_else(|| missing(&command[0]))?.display().to_string();
                if backend.or_available() != *backend {
                    return Err(missing("tmux"));
                }
            }
        }
        Ok(self)
    }

    /// As [`Self::available`]. With a label, it is a worker that looks for the program.
    pub fn available_on(
        self,
        label: Option<&str>,
        services: &Services,
        actor: &Party,
        search: &Search,
        language: Language,
    ) -> Granted<Self> {
        match label {
            None => self.available(services, actor, search, language),
            Some(_) if self == Self::OpenClaw => {
                Err(Denial::Invalid(say!(language, "worker-unfit", name = self.name())))
            }
            Some(_) => crate::workers::check_grant(services, actor, language).map(|()| self),
        }
    }

    /// A native member's must be configured. Any other is its program's business, or that of the workers with `label`.
    pub fn model(&self, label: Option<&str>, services: &Services, name: &str, language: Language) -> Granted<String> {
        let chains = &services.models.chains;
        let found = match (self, label) {
            (Self::Native, None) => chains.model(name).map(|id| chains.models[id].label.clone()),
            _ => is_model_name(name).then(|| name.to_owned()),
        };
        found.ok_or_else(|| {
            Denial::Invalid(say!(language, "model-not-here", name = name, known = chains.shared_labels().join(", ")))
        })
    }
}

/// It must not pass for a flag.
pub fn is_model_name(name: &str) -> bool {
    name.len() < 200 && !name.starts_with('-') && name.chars().all(|each| each.is_ascii_graphic())
}

/// Taken before and after a turn, they show what it has made.
pub fn files_in(folder: &Path) -> Vec<(String, Option<SystemTime>)> {
    let files = Workspace::at(folder).map(|folder| folder.files("", FOLDER_DEPTH)).unwrap_or_default();
    files.into_iter().filter(|file| !file.path.starts_with('.')).map(|file| (file.path, file.modified)).collect()
}

/// What a program has come to, and says that it used.
#[derive(Default)]
pub struct Work {
    pub text: String,
    pub usage: Usage,
}

impl Work {
    /// Takes more of its answer. A program that never stops is heard no further than a model is.
    fn write(&mut self, piece: &str, listener: &dyn crate::models::Listener) {
        let Some(room) = LONGEST_ANSWER.checked_sub(self.text.len()) else { return };
        let mark = if piece.len() > room { "…" } else { "" };
        // With the mark it is over the limit, so nothing follows that.
        let piece = [&piece[..piece.ceil_char_boundary(room)], mark].concat();
        listener.hear(&piece);
        self.text += &piece;
    }
}

impl Program {
    /// What it had used by then is in `work`, however it ends.
    pub async fn run(&self, errand: &Errand<'_>, work: &mut Work) -> Result<(), Trouble> {
        match self.dialect {
            Dialect::Acp => acp::run(self, errand, work).await,
            _ => headless::run(self, errand, work).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_that_never_ends_is_cut_off_with_a_mark() {
        let (mut work, heard) = (Work::default(), crate::models::LiveText::default());
        (0..1000).for_each(|_| work.write(&"骆驼".repeat(100), &heard));
        assert!(work.text.ends_with("…") && work.text.matches('…').count() == 1 && work.text == *heard.borrow());
        assert!(work.text.len().abs_diff(LONGEST_ANSWER) < 8);
    }
}
