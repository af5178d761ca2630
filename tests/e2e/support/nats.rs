//! A real `nats-server`, with the configuration that the manual gives, and workers that dial it.

use std::process::Command;

use tempfile::TempDir;

use super::{Process, Stage};

const MANUAL: &str = include_str!("../../../docs/workers.md");

pub struct Nats {
    pub url: String,
    server: Option<Process>,
    folder: TempDir,
}

impl Nats {
    /// Sets the stage's gateway up to use it. `more` is added to its configuration.
    pub async fn start(stage: &mut Stage, more: &str) -> Self {
        let (folder, configuration) =
            (TempDir::new().unwrap(), MANUAL.split("```conf").nth(1).unwrap().split("```").next().unwrap());
        std::fs::write(folder.path().join("conf"), format!("{}{more}", configuration.replace("20GB", "1GB"))).unwrap();
        let mut nats = Self { url: "nats://127.0.0.1:-1".to_owned(), server: None, folder };
        nats.revive().await;
        stage.set("CARAVAN_NATS_URL", &nats.url).set("CARAVAN_NATS_LEASE_SECONDS", "6");
        stage.set("CARAVAN_NATS_USER", "gateway").set("CARAVAN_NATS_PASSWORD", "gateway-secret");
        nats
    }

    pub fn kill(&mut self) {
        self.server = None;
    }

    /// On the same port, with the same files.
    pub async fn revive(&mut self) {
        let mut command = Command::new("nats-server");
        command.args(["-js", "-c", "conf", "-sd", ".", "-a", "127.0.0.1", "-p", self.url.rsplit(':').next().unwrap()]);
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap())).current_dir(self.folder.path());
        command.env("GATEWAY_PASSWORD", "gateway-secret").env("WORKER_PASSWORD", "worker-secret");
        let server = self.server.insert(Process::spawn(command));
        self.url = format!("nats://{}", server.prints("Listening for client connections on ").await);
    }

    /// With a home and a folder of its own, and none of the gateway's variables.
    pub fn worker_command(&self, stage: &Stage, name: &str, flags: &str) -> Command {
        let mut command = Command::new(super::binary());
        std::fs::create_dir_all(stage.path(name)).unwrap();
        command.args(["worker", "--name", name]).args(flags.split(' ')).current_dir(stage.path(name)).env_clear();
        command.env("PATH", format!("{}:/usr/bin:/bin", stage.path("worker-bin").display()));
        command.env("CARAVAN_HOME", stage.path(&format!("{name}-home"))).env("CARAVAN_NATS_URL", &self.url);
        command.env("CARAVAN_NATS_USER", "worker").env("CARAVAN_NATS_PASSWORD", "worker-secret");
        command
    }

    pub async fn worker(&self, stage: &Stage, name: &str, flags: &str) -> Process {
        Self::ready(self.worker_command(stage, name, flags)).await
    }

    /// One whose own model is at `url`.
    pub async fn model_worker(&self, stage: &Stage, name: &str, flags: &str, url: &str) -> Process {
        let mut command = self.worker_command(stage, name, &format!("--allow native {flags}"));
        command.env("LLM_BASE_URL", url).env("LLM_API_KEY", super::model::KEY).env("LLM_MODEL", super::model::NAME);
        Self::ready(command).await
    }

    pub async fn ready(command: Command) -> Process {
        let worker = Process::spawn(command);
        worker.prints("takes steps for").await;
        worker
    }
}
