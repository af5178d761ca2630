//! The stage: a home folder, the stand-in servers, and the binary running between them.

pub mod api;
pub mod audit;
pub mod model;
pub mod nats;
pub mod onebot;
pub mod process;
pub mod qq;
pub mod telegram;
mod vendors;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use axum::serve::ListenerExt;
use tempfile::TempDir;

pub use self::api::{Api, column, question, with};
pub use self::model::{Answer, Asked, Latch, Model, Role, using};
pub use self::onebot::OneBot;
pub use self::process::Process;
pub use self::qq::Qq;
pub use self::telegram::{Mishap, Telegram};
pub use self::vendors::Vendor;

pub const OPERATOR: i64 = 100;
pub const FRIEND: i64 = 200;
/// Listed nowhere.
pub const STRANGER: i64 = 900;
pub const GROUP: i64 = -500;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// `CARAVAN_BIN` names another than Cargo has built, such as that of a release archive.
pub fn binary() -> PathBuf {
    std::env::var_os("CARAVAN_BIN").map_or(env!("CARGO_BIN_EXE_caravan").into(), PathBuf::from)
}

/// Waits for `probe` to find something. Its error says what there was instead.
pub async fn until<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match probe() {
            Ok(found) => return found,
            Err(instead) => assert!(started.elapsed() < PATIENCE, "{instead}"),
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[track_caller]
pub fn assert_holds(text: &str, needles: &[&str]) {
    for needle in needles {
        assert!(text.contains(needle), "no {needle:?} in {text:?}");
    }
}

/// What the QR code in a PNG says.
pub fn scan(picture: &[u8]) -> String {
    let mut reader = png::Decoder::new(std::io::Cursor::new(picture)).read_info().unwrap();
    let side = reader.info().width as usize;
    let mut pixels = vec![0; side * side];
    reader.next_frame(&mut pixels).unwrap();
    let mut image = rqrr::PreparedImage::prepare_from_greyscale(side, side, |x, y| pixels[y * side + x]);
    image.detect_grids()[0].decode().unwrap().1
}

/// Serves on a free port of this machine, and returns the URL.
pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let listener = listener.tap_io(|connection| connection.set_nodelay(true).unwrap());
    tokio::spawn(async move { axum::serve(listener, router).await });
    url
}

pub fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

/// A port that is ours, and on which nothing listens.
pub struct DeadPort {
    pub url: String,
    _held: tokio::net::TcpSocket,
}

impl DeadPort {
    pub fn new() -> Self {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        Self { url: format!("http://{}", socket.local_addr().unwrap()), _held: socket }
    }
}

pub struct Stage {
    pub model: Model,
    pub telegram: Telegram,
    pub qq: Qq,
    pub onebot: OneBot,
    /// More model servers, each under `providers:`.
    providers: Vec<(String, Model)>,
    process: Option<Process>,
    variables: BTreeMap<String, String>,
    home: TempDir,
    dead: DeadPort,
}

impl Stage {
    /// With a model and a Telegram bot set, and the binary not yet started.
    pub async fn new() -> Self {
        let mut stage = Self::bare().await;
        let (model, telegram) = (stage.model.url.clone(), stage.telegram.url.clone());
        stage.set("LLM_BASE_URL", &model).set("LLM_API_KEY", model::KEY).set("LLM_MODEL", model::NAME);
        stage.set("TELEGRAM_API_URL", &telegram).set("TELEGRAM_BOT_TOKEN", telegram::TOKEN);
        // The operator has opened a chat with the bot, and so can be told of faults.
        stage.telegram.private(OPERATOR);
        stage.set("TELEGRAM_ALLOWED_USERS", &format!("{OPERATOR},{FRIEND},{GROUP}"));
        stage
    }

    pub async fn serving() -> Self {
        let mut stage = Self::new().await;
        stage.start();
        stage
    }

    /// With nothing set, but for addresses that keep set-up away from any server but ours.
    pub async fn bare() -> Self {
        let (model, telegram) = (Model::start().await, Telegram::start().await);
        let (home, dead) = (TempDir::new().unwrap(), DeadPort::new());
        let mut stage = Self {
            model,
            telegram,
            qq: Qq::start().await,
            onebot: OneBot::start().await,
            providers: Vec::new(),
            process: None,
            variables: BTreeMap::new(),
            home,
            dead,
        };
        let (dead, telegram) = (stage.dead.url.clone(), stage.telegram.url.clone());
        stage.set("OLLAMA_HOST", &dead).set("LLAMA_ARG_HOST", &dead).set("TELEGRAM_API_URL", &telegram);
        let qq = stage.qq.url.clone();
        stage.set("SEARCH_URL", &dead).set("BARK_URL", &dead);
        stage.set("QQ_API_URL", &qq).set("PORT_AGENT", "0").set("CARAVAN_STOP_SECONDS", "0");
        stage.set("CARAVAN_API_KEY", api::OPERATOR_KEY).set("INTERNAL_TOKEN", api::INTERNAL_TOKEN);
        stage
    }

    /// With QQ as the only bot, and connected.
    pub async fn serving_qq() -> Self {
        let mut stage = Self::new().await;
        stage.unset("TELEGRAM_BOT_TOKEN").with_qq().start();
        stage.qq.is_connected().await;
        stage
    }

    /// With a Telegram bot and these vendors as the only providers, and `yaml` as the rest of the settings.
    pub async fn with_vendors<const N: usize>(vendors: [Vendor; N], yaml: &str) -> (Self, [Model; N]) {
        let mut stage = Self::new().await;
        stage.unset("LLM_BASE_URL").unset("LLM_API_KEY").unset("LLM_MODEL");
        for vendor in vendors {
            let model = Model::of(vendor).await;
            let api = if vendor == Vendor::OpenAi { ", api: responses" } else { "" };
            let line = format!("  {}: {{base_url: {}, api_key: {}{api}}}\n", vendor.id(), model.url, model::KEY);
            stage.providers.push((line, model));
        }
        stage.configure(yaml);
        let models = std::array::from_fn(|place| stage.providers[place].1.clone());
        (stage, models)
    }

    pub fn configure(&self, yaml: &str) {
        self.write(
            "caravan.yaml",
            format!("providers:\n{}{yaml}", String::from_iter(self.providers.iter().map(|(line, _)| &**line))),
        );
    }

    /// As the operator, once the endpoint is open.
    pub async fn api(&mut self) -> Api {
        let url = self.process().prints("Listening on ").await;
        until(|| self.path("control").exists().then_some(()).ok_or("no control file".to_owned())).await;
        Api::new(url)
    }

    pub async fn start_api(&mut self) -> Api {
        self.start();
        self.api().await
    }

    /// Has the assistant make these calls in a chat, and returns their results.
    pub async fn use_tools(&self, seat: &telegram::Seat, calls: serde_json::Value) -> Vec<String> {
        seat.ask(&format!("@caravan_bot {}", using(calls)), "Tools used.").await;
        self.model.asked().iter().rev().map(Asked::results).find(|results| !results.is_empty()).unwrap()
    }

    pub async fn use_tool(&self, seat: &telegram::Seat, name: &str, arguments: serde_json::Value) -> String {
        self.use_tools(seat, serde_json::json!([[name, arguments]])).await.remove(0)
    }

    pub async fn workspace_of(&self, seat: &telegram::Seat) -> PathBuf {
        self.use_tool(seat, "run_command", serde_json::json!({"command": "pwd"})).await.lines().next().unwrap().into()
    }

    /// What a command prints.
    pub async fn cli(&self, arguments: &[&str]) -> String {
        self.run(arguments).finishes().await.trim_end().to_owned()
    }

    pub async fn cli_json(&self, arguments: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.cli(&[arguments, &["--json"]].concat()).await).unwrap()
    }

    pub fn with_qq(&mut self) -> &mut Self {
        self.set("QQ_APP_ID", qq::APP_ID).set("QQ_BOT_SECRET", qq::SECRET);
        self.set("QQ_ALLOWED_USERS", &[qq::OPERATOR, qq::FRIEND, qq::GROUP].join(","))
    }

    pub fn with_onebot(&mut self) -> &mut Self {
        let url = self.onebot.url.clone();
        self.set("ONEBOT_URL", &url).set("ONEBOT_TOKEN", onebot::TOKEN);
        self.set("ONEBOT_ALLOWED_USERS", &format!("{OPERATOR},{FRIEND},group:500"))
    }

    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn unset(&mut self, name: &str) -> &mut Self {
        self.variables.remove(name);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// In the stage's environment, and no other.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).env("CARAVAN_HOME", self.home.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Process {
        // With the signal ignored, a limit on file size fails a write as a full disk does.
        let mut command = self.command("/bin/sh");
        command.args(["-c", r#"trap '' XFSZ; exec "$0" "$@""#]).arg(binary()).args(arguments);
        Process::spawn(command)
    }

    pub fn start(&mut self) -> &mut Process {
        self.start_with(&["serve"])
    }

    pub fn start_with(&mut self, arguments: &[&str]) -> &mut Process {
        self.process.insert(self.run(arguments))
    }

    pub fn process(&mut self) -> &mut Process {
        self.process.as_mut().unwrap()
    }

    /// As a power cut would.
    pub fn kill(&mut self) {
        self.process = None;
    }

    pub async fn stop(&mut self) {
        self.process().terminate().await;
    }

    pub async fn restart(&mut self) {
        self.stop().await;
        self.start();
    }
}

/// Every test also checks that the binary asked nothing of a server that the real one would refuse.
impl Drop for Stage {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let (qq, onebot) = (self.qq.world().refused.clone(), self.onebot.world().refused.clone());
            let vendors = self.providers.iter().flat_map(|(_, model)| model.refused()).collect();
            assert_eq!(
                [self.telegram.refused(), self.model.refused(), vendors, qq, onebot].concat(),
                Vec::<String>::new()
            );
        }
    }
}
