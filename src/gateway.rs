//! Builds the gateway from its settings, and keeps it running.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use caravan_bots::{Link, Trouble};
use futures_util::TryFutureExt;
use futures_util::future::join_all;
use tokio::task::JoinSet;
use tokio_util::task::TaskTracker;

use crate::agent::Prompts;
use crate::bots::Bots;
use crate::chat::{self, Chats};
use crate::config::{Config, Home};
use crate::inbox::{Door, Inbox};
use crate::models::Models;
use crate::operator::{self, Attendant};
use crate::outbox::Outbox;
use crate::store::{self, Store};
use crate::text::{Language, plain, say, tell};

/// How long a stop waits for sends that are on their way, and then for the store.
const CLOSING_TIME: Duration = Duration::from_secs(3);

struct Gateway {
    store: Store,
    bots: Bots,
    /// Every conversation, run and delivery that is under way.
    work: TaskTracker,
}

pub async fn run(home: &Home, config: &Config, with_terminal: bool) -> Result<()> {
    let stop = stop_signal()?;
    let prompts = Prompts::load(&home.prompts_folder())?;
    let store_fault = |error: store::Error| {
        anyhow!(tell!("store-unopened", path = home.store_file().display().to_string(), cause = error.to_string()))
    };
    let store = Store::open(&home.store_file()).map_err(store_fault)?;
    let bots = Bots::new(&config.bots, with_terminal)?;
    let work = TaskTracker::new();
    let outbox = Arc::new(Outbox::new(store.clone(), bots.clone(), work.clone()));
    let models = Models::new(&config.models, store.clone())?;
    let chats = Arc::new(Chats::new(store.clone(), bots.clone(), Arc::clone(&outbox), models, prompts, work.clone()));
    outbox.recover().await.map_err(store_fault)?;
    chats.recover().await.map_err(store_fault)?;
    let inbox = Arc::new(Inbox::new(store.clone(), Arc::clone(&outbox), move |entry| chats.dispatch(entry)));
    tokio::spawn(Arc::clone(&inbox).keep_tidy());

    let attendant = Attendant { store: store.clone(), bots: bots.clone(), outbox };
    attendant.start();
    if with_terminal && std::io::stdin().is_terminal() {
        attendant.announce(&say!(Language::of_system(), "terminal-ready"));
    }
    let opened = crate::http::start(config.address, &bots).await;
    let port_fault = opened.err().map(|error| Trouble::NoListener(format!("{}: {error}", config.address)));

    let gateway = Gateway { store, bots, work };
    let result = tokio::select! {
        result = gateway.listen(&inbox, port_fault) => result,
        () = stop => Ok(()),
    };
    gateway.close().await;
    result
}

impl Gateway {
    /// Returns when the person at the terminal leaves, or when no bot is left.
    async fn listen(&self, inbox: &Arc<Inbox>, port_fault: Option<Trouble>) -> Result<()> {
        let mut listeners = JoinSet::new();
        for bot in self.bots.0.iter().cloned() {
            let unreachable = port_fault.clone().filter(|_| bot.courier.channel().endpoint().is_some());
            let door = Door { inbox: Arc::clone(inbox), bot };
            listeners.spawn(async move {
                let (bot, menu) = (&door.bot, chat::menu());
                let listening =
                    async { unreachable.map_or(Ok(()), Err) }.and_then(|()| bot.courier.channel().listen(&door, &menu));
                listening.await.map_err(|trouble| {
                    bot.courier.health().set_link(Link::Stopped(trouble.clone()));
                    plain(&operator::describe(bot, &trouble, Language::of_system()))
                })
            });
        }
        while let Some(ended) = listeners.join_next().await {
            match ended? {
                Err(fault) if listeners.is_empty() => return Err(anyhow!(fault)),
                Err(fault) => tracing::error!("{fault}"),
                Ok(()) if std::io::stdin().is_terminal() => return Ok(()),
                Ok(()) => {}
            }
        }
        // Piped input has ended, and its answers are still owed.
        self.work.close();
        self.work.wait().await;
        Ok(())
    }

    /// Unfinished work is not waited for: the next start resumes it.
    async fn close(&self) {
        let _ = tokio::time::timeout(CLOSING_TIME, join_all(self.bots.0.iter().map(|bot| bot.courier.close()))).await;
        let _ = tokio::time::timeout(CLOSING_TIME, self.store.close()).await;
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { drop(interrupt.recv().await) })
}
