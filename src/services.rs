//! What every feature works with, built once from the settings.

use std::sync::Arc;

use anyhow::Result;
use tokio_util::task::TaskTracker;

use crate::agent::Prompts;
use crate::agent::memory::Memory;
use crate::agent::skills::Skills;
use crate::approvals::Approvals;
use crate::bots::Bots;
use crate::canvas::Canvas;
use crate::config::{Config, Home, OpenClawSettings, Retention};
use crate::inbox::Inbox;
use crate::lanes::Turnstiles;
use crate::models::Models;
use crate::oasis::callback::Awaited;
use crate::outbox::Outbox;
use crate::runs::{Engine, RunId};
use crate::schedule::Clock;
use crate::store::{OwnerId, Store};
use crate::teams::Teams;
use crate::tools::Tools;
use crate::typing::Typing;
use crate::workers::Workers;
use crate::worlds::Worlds;

pub struct Services {
    pub home: Home,
    pub retention: Retention,
    pub store: Store,
    pub bots: Bots,
    pub inbox: Arc<Inbox>,
    pub outbox: Arc<Outbox>,
    pub engine: Arc<Engine>,
    pub models: Arc<Models>,
    pub prompts: Arc<Prompts>,
    pub memory: Arc<Memory>,
    pub skills: Skills,
    pub tools: Tools,
    pub approvals: Approvals,
    pub clock: Arc<Clock>,
    /// One turn at a time in each session of the API.
    pub sessions: Turnstiles<(OwnerId, String)>,
    /// One command at a time for each run.
    pub commands: Turnstiles<RunId>,
    pub awaited: Awaited,
    pub typing: Typing,
    pub openclaw: OpenClawSettings,
    pub canvas: Canvas,
    pub teams: Teams,
    pub workers: Arc<Workers>,
    pub worlds: Worlds,
    /// Every conversation, run and delivery that is under way.
    pub work: TaskTracker,
}

impl Services {
    /// Nothing is received, resumed or sent until someone asks.
    pub async fn new(home: &Home, config: &Config, store: Store, with_terminal: bool) -> Result<Arc<Self>> {
        let (bots, work) = (Bots::new(&config.bots, with_terminal)?, TaskTracker::new());
        let outbox = Arc::new(Outbox::new(store.clone(), bots.clone(), work.clone(), home.folder("outgoing")));
        let prompts = Arc::new(Prompts::load(&home.folder("prompts"))?);
        let models = Models::new(config, store.clone()).await?;
        Ok(Arc::new(Self {
            inbox: Arc::new(Inbox::new(store.clone(), Arc::clone(&outbox))),
            engine: Arc::new(Engine::new(store.clone(), Arc::clone(&models), work.clone())),
            memory: Arc::new(Memory::new(
                home.folder("workspaces"),
                home.folder("indexes"),
                store.clone(),
                Arc::clone(&models),
            )),
            skills: Skills(home.folder("skills")),
            tools: Tools::new(config, &prompts, home.folder("mcp")),
            approvals: Approvals::default(),
            clock: Arc::default(),
            prompts,
            sessions: Turnstiles::default(),
            commands: Turnstiles::default(),
            awaited: Awaited::default(),
            typing: Typing::default(),
            openclaw: config.openclaw.clone(),
            canvas: Canvas::new(&config.canvas),
            teams: Teams::new(home, config),
            workers: Workers::new(config.nats.clone()),
            worlds: Worlds::new(home),
            home: home.clone(),
            retention: config.retention,
            store,
            bots,
            outbox,
            models,
            work,
        }))
    }

    pub async fn close_store(&self) {
        self.models.ledger.close();
        self.store.close().await;
    }
}
