//! What an actor may do where they are. Each error is the reply that refuses them.

use std::time::Duration;

use crate::denial::{Denial, Granted};
use crate::people::{self, admins};
use crate::route::Origin;
use crate::runs::{Brief, Voice};
use crate::services::Services;
use crate::store::{OwnerId, Reader};
use crate::text::say;

const ADMIN_CHECK_TIMEOUT: Duration = Duration::from_secs(5);

impl Origin {
    /// In a group, only its admins and the operator change how the bot behaves.
    pub async fn may_manage(&self, services: &Services) -> Result<(), String> {
        let Some(route) = self.route.as_ref().filter(|route| route.chat.is_group) else { return Ok(()) };
        let is_known = services.store.read(|reader| {
            let is_operator = people::get(reader, self.actor)?.is_some_and(|actor| services.bots.is_operator(&actor));
            Ok(is_operator || admins::is_known(reader, self.owner, &self.sender.id)?)
        });
        if is_known.await.is_ok_and(|is| is) {
            return Ok(());
        }
        let unchecked = || say!(self.language, "admin-check-failed");
        let bot = services.bots.named(&route.bot).ok_or_else(unchecked)?;
        match tokio::time::timeout(ADMIN_CHECK_TIMEOUT, bot.courier.channel().is_admin(&route.chat, &self.sender.id))
            .await
        {
            Ok(Ok(true)) => Ok(()),
            Ok(Ok(false)) => Err(say!(self.language, "admins-only", name = self.sender.name)),
            _ => Err(unchecked()),
        }
    }

    /// Whoever started a run or a job may stop it too.
    pub async fn may_control(&self, services: &Services, starter: OwnerId) -> Result<(), String> {
        let starter = services.store.read(|reader| reader.heir(starter)).await;
        if starter.is_ok_and(|starter| starter == self.actor) { Ok(()) } else { self.may_manage(services).await }
    }
}

impl Brief {
    /// Whether the origin's actor may put words to the run's agents.
    pub fn check_voice(&self, reader: &impl Reader, services: &Services, origin: &Origin) -> Granted<()> {
        let is_allowed = match self.voice {
            Voice::Anyone => true,
            Voice::Starter => reader.heir(self.actor)? == reader.heir(origin.actor)?,
            Voice::Operator => false,
        };
        match is_allowed || services.bots.is_operator(&people::known(reader, origin.actor)?) {
            true => Ok(()),
            false => Err(Denial::Forbidden(say!(origin.language, "starter-only"))),
        }
    }
}
