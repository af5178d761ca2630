//! Running a gateway: its verbs, changes of its settings, and `doctor`.

mod configure;
mod doctor;
mod lifecycle;
mod reload;
mod skill;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::model::{KEY, NAME};
use crate::support::telegram::TOKEN;
use crate::support::*;
use crate::teams::words;

/// With a model and a bot in `.env`, where they can be changed.
async fn stage() -> Stage {
    let mut stage = Stage::bare().await;
    let (model, telegram) = (&stage.model.url, &stage.telegram.url);
    let settings = format!(
        "LLM_BASE_URL={model}\nLLM_API_KEY={KEY}\nLLM_MODEL={NAME}\nTELEGRAM_API_URL={telegram}\n\
         TELEGRAM_BOT_TOKEN={TOKEN}\nTELEGRAM_ALLOWED_USERS={OPERATOR},{FRIEND}\n"
    );
    stage.write(".env", settings);
    stage.telegram.private(OPERATOR);
    stage.unset("TELEGRAM_API_URL").set("CARAVAN_STOP_SECONDS", "600");
    stage
}

fn read(stage: &Stage, name: &str) -> String {
    std::fs::read_to_string(stage.path(name)).unwrap()
}

fn mode(stage: &Stage, name: &str) -> u32 {
    std::fs::metadata(stage.path(name)).unwrap().permissions().mode() & 0o777
}

/// Ends the gateway that a test has left running in the background.
struct Detached(PathBuf);

impl Detached {
    fn of(stage: &Stage) -> Self {
        Self(stage.path("control"))
    }
}

impl Drop for Detached {
    fn drop(&mut self) {
        if let Ok(control) = std::fs::read(&self.0) {
            let pid = serde_json::from_slice::<Value>(&control).unwrap()["pid"].as_i64().unwrap();
            let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL);
        }
    }
}
