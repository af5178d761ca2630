//! One task for each bot, which receives its updates.

use std::io::IsTerminal;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use caravan_bots::{Courier, Link, Trouble};
use futures_util::TryFutureExt;
use tokio::task::{AbortHandle, JoinSet};

use crate::inbox::Door;
use crate::services::Services;
use crate::text::{Language, plain};
use crate::{chat, operator};

#[derive(Default)]
pub struct Listening {
    tasks: JoinSet<Result<(), String>>,
    connections: Vec<(Arc<Courier>, AbortHandle)>,
    /// The last to end was piped input, whose answers are still owed.
    is_finishing: bool,
    pub has_reloaded: bool,
}

impl Listening {
    /// Only a start in which every bot fails ends the gateway. One that fails later waits for the next change.
    pub fn is_patient(&self, services: &Services) -> bool {
        let mut platforms = services.bots.0.iter().filter(|bot| bot.kind().is_some());
        self.has_reloaded || platforms.any(|bot| bot.courier.health().has_been_up())
    }

    /// Leaves alone each connection that these bots still have.
    pub fn follow(&mut self, services: &Services, port_fault: Option<&str>) {
        let is_used = |courier: &Arc<Courier>| services.bots.0.iter().any(|bot| Arc::ptr_eq(&bot.courier, courier));
        for (courier, task) in self.connections.extract_if(.., |(courier, _)| !is_used(courier)) {
            tokio::spawn(async move {
                // Some channels send through the connection on which they listen.
                let _ = tokio::time::timeout(super::CLOSING_TIME, courier.close()).await;
                task.abort();
                courier.close().await;
            });
        }
        for bot in services.bots.0.iter() {
            if self.connections.iter().any(|(courier, _)| Arc::ptr_eq(&bot.courier, courier)) {
                continue;
            }
            let unreachable = port_fault.filter(|_| bot.courier.channel().endpoint().is_some());
            let unreachable = unreachable.map(|cause| Trouble::NoListener(cause.to_owned()));
            let door = Door { inbox: Arc::clone(&services.inbox), bot: Arc::clone(bot) };
            let task = self.tasks.spawn(async move {
                let (bot, menu) = (&door.bot, chat::menu());
                let listening =
                    async { unreachable.map_or(Ok(()), Err) }.and_then(|()| bot.courier.channel().listen(&door, &menu));
                listening.await.map_err(|trouble| {
                    bot.courier.health().set_link(Link::Stopped(trouble.clone()));
                    plain(&operator::describe(bot, &trouble, Language::of_system()))
                })
            });
            self.connections.push((Arc::clone(&bot.courier), task));
        }
    }

    /// Returns when the person at the terminal leaves, or when every bot has failed to start. It may be dropped at any time.
    pub async fn end(&mut self, services: &Services) -> Result<()> {
        while let Some(ended) = self.tasks.join_next().await {
            match ended {
                Ok(Err(fault)) if self.tasks.is_empty() && !self.is_patient(services) => return Err(anyhow!(fault)),
                Ok(Err(fault)) => tracing::error!("{fault}"),
                Ok(Ok(())) if std::io::stdin().is_terminal() => return Ok(()),
                Ok(Ok(())) => self.is_finishing = self.tasks.is_empty(),
                Err(error) if error.is_cancelled() => {}
                Err(error) => return Err(error.into()),
            }
        }
        if !self.is_finishing {
            std::future::pending::<()>().await;
        }
        services.approvals.give_up();
        services.work.close();
        services.work.wait().await;
        Ok(())
    }
}
