//! What every feature works with, built from the settings, and again when they change.

use std::sync::{Arc, Weak};

use anyhow::Result;
use tokio_util::task::TaskTracker;

use crate::agent::Prompts;
use crate::agent::memory::Memory;
use crate::agent::skills::Skills;
use crate::approvals::Approvals;
use crate::bots::Bots;
use crate::canvas::Canvas;
use crate::config::{Caps, Config, Home, OpenClawSettings, Retention};
use crate::current::Current;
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

#[derive(Clone)]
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
    pub skills: Arc<Skills>,
    pub tools: Arc<Tools>,
    pub approvals: Arc<Approvals>,
    pub clock: Arc<Clock>,
    /// One turn at a time in each session of the API.
    pub sessions: Arc<Turnstiles<(OwnerId, String)>>,
    /// One command at a time for each run.
    pub commands: Arc<Turnstiles<RunId>>,
    pub awaited: Arc<Awaited>,
    pub typing: Arc<Typing>,
    pub openclaw: OpenClawSettings,
    pub canvas: Arc<Canvas>,
    pub teams: Teams,
    pub workers: Arc<Workers>,
    pub worlds: Arc<Worlds>,
    /// Every conversation, run and delivery that is under way.
    pub work: TaskTracker,
    latest: Current<Weak<Self>>,
}

impl Services {
    /// Nothing is received, resumed or sent until someone asks.
    pub async fn new(home: &Home, config: &Config, store: Store, with_terminal: bool) -> Result<Arc<Self>> {
        store.start_ids_after(|| home.highest_id()).await?;
        let (bots, work) = (Bots::new(&config.bots, with_terminal)?, TaskTracker::new());
        let outbox = Arc::new(Outbox::new(store.clone(), bots.clone(), work.clone(), home.folder("outgoing")));
        let prompts = Arc::new(Prompts::load(&home.folder("prompts"))?);
        let models = Models::new(config, store.clone()).await?;
        let current_models = Current::new(Arc::clone(&models));
        Ok(Arc::new(Self {
            inbox: Arc::new(Inbox::new(store.clone(), Arc::clone(&outbox))),
            engine: Arc::new(Engine::new(store.clone(), current_models.clone(), work.clone())),
            memory: Arc::new(Memory::new(
                home.folder("workspaces"),
                home.folder("indexes"),
                store.clone(),
                current_models,
            )),
            skills: Arc::new(Skills(home.folder("skills"))),
            tools: Arc::new(Tools::new(config, &prompts, home.folder("mcp"))),
            approvals: Arc::default(),
            clock: Arc::default(),
            prompts,
            sessions: Arc::default(),
            commands: Arc::default(),
            awaited: Arc::default(),
            typing: Arc::default(),
            openclaw: config.openclaw.clone(),
            canvas: Arc::new(Canvas::new(&config.canvas)),
            teams: Teams::new(home, config),
            workers: Workers::new(config.nats.clone()),
            worlds: Arc::new(Worlds::new(home)),
            home: home.clone(),
            retention: config.retention,
            store,
            bots,
            outbox,
            models,
            work,
            latest: Current::default(),
        }))
    }

    /// For `new` settings, sharing all that they leave alone. Nothing uses them until they [take over](Self::take_over).
    pub async fn renewed(&self, old: &Config, new: &Config) -> Result<Arc<Self>> {
        let mut renewed = Self {
            bots: self.bots.renewed(&new.bots)?,
            models: self.models.renewed(new).await?,
            openclaw: new.openclaw.clone(),
            teams: self.teams.renewed(new),
            retention: new.retention,
            ..self.clone()
        };
        if (&old.tools, &old.mcp) != (&new.tools, &new.mcp) {
            renewed.tools = Arc::new(Tools::new(new, &self.prompts, self.home.folder("mcp")).succeeding(&self.tools));
        }
        // A quick tunnel would not get its address back.
        if old.canvas != new.canvas
            || new.canvas.own_proxy().is_some() && old.http.address.ip() != new.http.address.ip()
        {
            renewed.canvas = Arc::new(Canvas { local: self.canvas.local.clone(), ..Canvas::new(&new.canvas) });
        }
        Ok(Arc::new(renewed))
    }

    /// New work, each later model call and each later letter go through these.
    pub fn take_over(self: &Arc<Self>, caps: Caps) {
        self.models.ledger.set_caps(caps);
        self.latest.replace(Arc::downgrade(self));
        self.engine.models.replace(Arc::clone(&self.models)).retire();
        self.outbox.follow(self.bots.clone());
    }

    /// For a task that outlives a change of the settings.
    pub fn latest(self: &Arc<Self>) -> Arc<Self> {
        self.latest.get().upgrade().unwrap_or_else(|| Arc::clone(self))
    }

    pub async fn close_store(&self) {
        self.models.ledger.close();
        self.store.close().await;
    }
}
