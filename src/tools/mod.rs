//! What the assistant can do besides talk. A few tools go with every request, and the rest are found on demand.

mod alarms;
pub mod bark;
mod catalogue;
mod commands;
mod fetch;
mod files;
mod finder;
mod kit;
mod mcp;
mod messages;
mod oasis;
mod push;
mod search;
mod worlds;

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::{OnceCell, Semaphore};

use self::catalogue::Catalogue;
pub use self::catalogue::described;
pub use self::files::page;
pub use self::kit::{Kit, Scope, unwrap};
pub use self::messages::speak;
use crate::agent::Prompts;
use crate::config::{Config, ToolSettings};

const MOST_COMMANDS_AT_ONCE: usize = 32;

/// What all turns share.
pub struct Tools {
    pub settings: ToolSettings,
    catalogue: Catalogue,
    servers: Vec<Arc<mcp::Server>>,
    /// Tried when the first command needs it.
    has_sandbox: OnceCell<bool>,
    command_slots: Arc<Semaphore>,
}

impl Tools {
    /// MCP servers run below `folder`. None is started until a turn looks for its tools.
    pub fn new(config: &Config, prompts: &Prompts, folder: PathBuf) -> Self {
        Self {
            settings: config.tools.clone(),
            catalogue: Catalogue::new(prompts),
            servers: config
                .mcp
                .iter()
                .map(|server| Arc::new(mcp::Server::new(server, &config.tools, &folder)))
                .collect(),
            has_sandbox: OnceCell::new_with((!config.tools.has_sandbox).then_some(false)),
            command_slots: Arc::new(Semaphore::new(MOST_COMMANDS_AT_ONCE)),
        }
    }

    /// With each of `old`'s servers whose settings are the same, so that a browser keeps its pages.
    pub fn succeeding(self, old: &Self) -> Self {
        let kept = |new: Arc<mcp::Server>| old.servers.iter().find(|old| old.is_like(&new)).cloned().unwrap_or(new);
        let servers = self.servers.into_iter().map(kept).collect();
        Self { servers, command_slots: Arc::clone(&old.command_slots), ..self }
    }
}
