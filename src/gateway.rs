//! Builds the gateway from its settings, and keeps it running.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use caravan_bots::net::Backoff;
use caravan_bots::{ChannelError, Chat, terminal};
use futures_util::future::join_all;
use tokio::task::JoinSet;
use tokio_util::task::TaskTracker;

use crate::agent::Prompts;
use crate::bots::{Bot, Bots};
use crate::chat::{self, Chats};
use crate::config::{Config, Home};
use crate::inbox::{Door, Inbox};
use crate::models::Models;
use crate::outbox::Outbox;
use crate::people::invitations::{Code, Grant};
use crate::store::Store;
use crate::text::{Language, plain, say};

/// How long a stop waits for sends that are on their way, and then for the store.
const CLOSING_TIME: Duration = Duration::from_secs(3);

#[derive(Clone)]
struct Gateway {
    store: Store,
    bots: Bots,
    outbox: Arc<Outbox>,
    /// Every conversation, run and delivery that is under way.
    work: TaskTracker,
}

pub async fn run(home: &Home, config: &Config) -> Result<()> {
    let stop = stop_signal()?;
    let prompts = Prompts::load(&home.prompts_folder())?;
    let store_fault = |error| anyhow!("The store {} cannot be opened: {error}.", home.store_file().display());
    let store = Store::open(&home.store_file()).map_err(store_fault)?;
    let bots = Bots(config.bots.iter().map(|settings| Bot::new(settings).map(Arc::new)).collect::<Result<_, _>>()?);
    let work = TaskTracker::new();
    let outbox = Arc::new(Outbox::new(store.clone(), bots.clone(), work.clone()));
    let models = Models::new(&config.models, store.clone())?;
    let chats = Arc::new(Chats::new(store.clone(), bots.clone(), Arc::clone(&outbox), models, prompts, work.clone()));
    outbox.recover().await.map_err(store_fault)?;
    chats.recover().await.map_err(store_fault)?;
    let inbox = Arc::new(Inbox::new(store.clone(), Arc::clone(&outbox), move |entry| chats.dispatch(entry)));
    tokio::spawn(Arc::clone(&inbox).keep_tidy());

    let gateway = Gateway { store, bots, outbox, work };
    let result = tokio::select! {
        result = gateway.listen(&inbox) => result,
        () = stop => Ok(()),
    };
    gateway.close().await;
    result
}

impl Gateway {
    /// Returns when the person at the terminal leaves, or when no bot is left.
    async fn listen(&self, inbox: &Arc<Inbox>) -> Result<()> {
        let mut listeners = JoinSet::new();
        for bot in self.bots.0.iter().cloned() {
            tokio::spawn(self.clone().attend_operator(Arc::clone(&bot)));
            let door = Door { inbox: Arc::clone(inbox), bot };
            listeners.spawn(async move { door.bot.courier.channel().listen(&door, &chat::menu()).await });
        }
        while let Some(ended) = listeners.join_next().await {
            match ended? {
                Err(fault) if listeners.is_empty() => return Err(fault.into()),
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

    /// Gets the bot an operator if it has none, and from then on tells them when the store is in trouble.
    async fn attend_operator(self, bot: Arc<Bot>) -> Result<()> {
        let language = Language::of_system();
        if !bot.takes_guests {
            if std::io::stdin().is_terminal() {
                self.announce(&say!(language, "terminal-ready"));
            }
            return Ok(());
        }
        let mut trouble = self.store.trouble();
        let mut operators = self.store.read(|reader| bot.gate.operators(reader)).await?;
        if operators.is_empty() {
            self.offer_pairing(&bot)
                .await
                .inspect_err(|error| tracing::error!("No pairing link was made: {error}."))?;
        }
        loop {
            // The store cannot be asked once it is in trouble, so a new operator is looked for beforehand.
            tokio::select! {
                changed = trouble.changed() => changed?,
                () = tokio::time::sleep(Duration::from_secs(5)), if operators.is_empty() && trouble.borrow().is_none() => {
                    operators = self.store.read(|reader| bot.gate.operators(reader)).await?;
                    continue;
                }
            }
            let Some(cause) = trouble.borrow_and_update().clone() else { continue };
            for operator in &operators {
                let notice = say!(language, "store-trouble", cause = cause);
                self.outbox.notify(Arc::clone(&bot), Chat::private(operator), None, &notice);
            }
        }
    }

    async fn offer_pairing(&self, bot: &Bot) -> Result<()> {
        let (code, grant) = (Code::random()?, Grant::Operator { bot: bot.name().to_owned() });
        let mut backoff = Backoff::up_to(Duration::from_secs(30));
        let links = loop {
            match bot.courier.channel().invitation(code.as_str()).await {
                Ok(links) => break links,
                // The bot's listener reports both faults.
                Err(ChannelError::Unreachable(_)) => backoff.wait().await,
                Err(ChannelError::Credentials(_)) => return Ok(()),
            }
        };
        let offer = match links {
            Some(links) => say!(Language::of_system(), "pair-by-link", link = links.person),
            None => say!(Language::of_system(), "pair-by-code", bot = bot.name(), code = code.as_str()),
        };
        self.store.write(move |tx| code.issue(tx, grant.clone())).await?;
        self.announce(&offer);
        Ok(())
    }

    /// Prints for whoever started the process, above the prompt if there is one.
    fn announce(&self, markdown: &str) {
        match self.bots.0.iter().find(|bot| !bot.takes_guests) {
            Some(bot) => self.outbox.notify(Arc::clone(bot), Chat::private(terminal::USER), None, markdown),
            None => println!("{}", plain(markdown)),
        }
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
    let listen = |kind| signal(kind).context("Signals cannot be received");
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c().context("Signals cannot be received")?;
    Ok(async move { drop(interrupt.recv().await) })
}
