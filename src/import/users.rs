//! Stores one of TeamClaw's users, with their experts and workflows.

use serde::{Deserialize, Serialize};

use super::records::Intake;
use crate::config::Kind;
use crate::oasis;
use crate::oasis::experts::{self, Traits};
use crate::oasis::library::{self, Submission};
use crate::people::{self, Alias, Party, accounts, credentials};
use crate::store::{self, OwnerId, Tx};
use crate::teams::is_same;
use crate::text::{Language, tell};

#[derive(Clone, Serialize, Deserialize)]
pub struct User {
    pub name: String,
    /// As [`credentials::is_password`] takes it.
    pub password_hash: String,
    pub is_operator: bool,
    pub telegram_id: Option<String>,
    pub experts: Vec<Expert>,
    /// Names and texts.
    pub workflows: Vec<(String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Expert {
    tag: String,
    name: String,
    persona: String,
    temperature: Option<f64>,
}

impl User {
    /// `None` if they were brought before, and have been erased since.
    pub(super) fn store(&self, intake: &mut Intake<'_>, operator: Option<OwnerId>) -> store::Result<Option<Party>> {
        let (item, alias) = (format!("users/{}", self.name), credentials::user(&self.name));
        let exists = people::find(intake.tx, &alias)?.is_some();
        let add = |tx: &mut Tx| Ok(credentials::set_password(tx, &self.name, &self.password_hash)?);
        // A user of that name whom Caravan had before gains no rights and no chat.
        if intake.bring(&item, exists, add)?.is_some() || exists && intake.earlier.contains(&item) {
            self.link(intake, &item, &alias, operator)?;
        }
        let Some(person) = people::find(intake.tx, &alias)? else { return Ok(None) };
        self.experts.iter().try_for_each(|expert| expert.store(intake, &item, person.id))?;
        for (name, text) in &self.workflows {
            store_workflow(
                intake,
                &item,
                person.id,
                &Submission { name, text, description: None, is_by_model: false },
            )?;
        }
        Ok(Some(person))
    }

    /// TeamClaw lets a user claim any chat, so a claim opens no account that Caravan knows already, and waits until
    /// the operator's is known.
    fn link(&self, intake: &mut Intake<'_>, item: &str, alias: &Alias, operator: Option<OwnerId>) -> store::Result<()> {
        let chat = self.telegram_id.as_ref().map(|id| Alias::person(Kind::Telegram.name(), id));
        let operator = operator.map(|id| people::known(intake.tx, id)).transpose()?;
        let is_on_telegram = |operator: &Party| operator.aliases.iter().any(|it| it.realm == Kind::Telegram.name());
        let Some(operator) = operator.filter(|operator| self.is_operator || is_on_telegram(operator)) else {
            chat.inspect(|_| intake.report.leave(&format!("{item}/chat"), tell!("import-chat-waits")));
            return Ok(());
        };
        let user = people::meet(intake.tx, alias, "")?;
        if self.is_operator && user.id != operator.id {
            let join = |tx: &mut Tx| {
                oasis::make_room(tx, operator.id, user.id)?;
                Ok(accounts::join(tx, operator, user)?)
            };
            intake.bring(&format!("{item}/operator"), false, join)?;
        }
        if let Some(chat) = chat
            && people::find(intake.tx, &chat)?.is_none()
        {
            let join = |tx: &mut Tx| {
                let (user, in_chat) = (people::meet(tx, alias, "")?, people::meet(tx, &chat, "")?);
                Ok(accounts::join(tx, user, in_chat)?)
            };
            intake.bring(&format!("{item}/chat"), false, join)?;
        }
        Ok(())
    }
}

impl Expert {
    fn store(&self, intake: &mut Intake<'_>, user: &str, owner: OwnerId) -> store::Result<()> {
        let Self { tag, name, persona, temperature } = self.clone();
        let traits = Traits { name: Some(name), persona: Some(persona), temperature };
        let exists = experts::own(intake.tx, owner)?.iter().any(|own| is_same(&own.tag, &tag));
        let add = |tx: &mut Tx| experts::add(tx, owner, Language::of_system(), &tag, &traits);
        intake.bring(&format!("{user}/experts/{tag}"), exists, add).map(drop)
    }
}

fn store_workflow(intake: &mut Intake<'_>, user: &str, owner: OwnerId, workflow: &Submission<'_>) -> store::Result<()> {
    let (services, language) = (intake.services, Language::of_system());
    let exists = library::list(intake.tx, owner)?.iter().any(|saved| is_same(&saved.name, workflow.name));
    let save = |tx: &mut Tx| {
        let checked = library::check(tx, services, owner, language, workflow)?;
        library::save(tx, owner, language, &checked)
    };
    intake.bring(&format!("{user}/workflows/{}", workflow.name), exists, save).map(drop)
}
