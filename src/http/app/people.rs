//! The operator's routes of who is served: bots, people, and their keys.

use axum::Json;
use axum::extract::Path;
use caravan_bots::Link;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Answer, Body, DONE, Done, Operator};
use crate::bots::Bot;
use crate::denial::{Denial, Granted};
use crate::people::invitations::{Code, Grant, VALID_HOURS};
use crate::people::{self, Party, credentials};
use crate::teams::roster::check_text;
use crate::text::{one_line, plain, say, shorten};

const LONGEST_LABEL: usize = 100;

#[derive(Serialize, ToSchema)]
pub struct BotHealth {
    name: String,
    platform: &'static str,
    state: BotState,
    /// The cause and the cure.
    #[schema(required)]
    trouble: Option<String>,
    #[schema(required)]
    seconds_since_received: Option<u64>,
    #[schema(required)]
    seconds_since_sent: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum BotState {
    Up,
    /// It receives, and cannot send.
    Blocked,
    Connecting,
    Stopped,
}

/// Lists the bots, and how each is doing.
#[utoipa::path(get, path = "/api/operator/bots", responses((status = OK, body = [BotHealth])))]
pub async fn bots(operator: Operator) -> Json<Vec<BotHealth>> {
    let describe = |bot: &Bot| {
        let health = bot.courier.health();
        let condition = health.condition().borrow().clone();
        Some(BotHealth {
            name: bot.name().to_owned(),
            platform: bot.kind()?.title(),
            state: match condition.link {
                Link::Up if condition.blocked.is_none() => BotState::Up,
                Link::Up => BotState::Blocked,
                Link::Connecting | Link::Retrying(_) => BotState::Connecting,
                Link::Stopped(_) => BotState::Stopped,
            },
            trouble: condition.trouble().map(|trouble| plain(&bot.explain(trouble, operator.origin.language))),
            seconds_since_received: health.since_received().map(|time| time.as_secs()),
            seconds_since_sent: health.since_sent().map(|time| time.as_secs()),
        })
    };
    Json(operator.services().bots.0.iter().filter_map(|bot| describe(bot)).collect())
}

#[derive(Serialize, ToSchema)]
pub struct Person {
    id: String,
    name: String,
    accounts: Vec<String>,
    is_group: bool,
    standing: PersonStanding,
}

#[derive(PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum PersonStanding {
    Operator,
    /// In a bot's allow list, and so to be removed there.
    Listed,
    Invited,
}

impl Operator {
    async fn served(&self) -> Granted<Vec<Party>> {
        let mut parties = self.services().store.read(people::everyone).await?;
        parties.retain(|party| self.services().bots.serves(party));
        Ok(parties)
    }

    async fn party(&self, id: &str) -> Granted<Party> {
        let unknown =
            || Denial::Missing(say!(self.origin.language, "person-not-served", name = shorten(id, LONGEST_LABEL)));
        self.served().await?.into_iter().find(|party| party.id.to_string() == id).ok_or_else(unknown)
    }

    fn standing_of(&self, party: &Party) -> PersonStanding {
        match &self.services().bots {
            bots if bots.is_operator(party) => PersonStanding::Operator,
            bots if bots.0.iter().any(|bot| bot.gate.lists(party)) => PersonStanding::Listed,
            _ => PersonStanding::Invited,
        }
    }
}

/// Lists the people and groups that are served.
#[utoipa::path(get, path = "/api/operator/people", responses((status = OK, body = [Person])))]
pub async fn list(operator: Operator) -> Answer<Vec<Person>> {
    let person = |party: Party| Person {
        id: party.id.to_string(),
        accounts: party.aliases.iter().map(ToString::to_string).collect(),
        is_group: party.is_group(),
        standing: operator.standing_of(&party),
        name: party.name,
    };
    Ok(Json(operator.served().await?.into_iter().map(person).collect()))
}

/// Stops serving someone who was invited, and stops what they have going. Their data stays.
#[utoipa::path(delete, path = "/api/operator/people/{id}", responses((status = NO_CONTENT)))]
pub async fn remove(operator: Operator, Path(id): Path<String>) -> Done {
    let (services, party) = (operator.services(), operator.party(&id).await?);
    if operator.standing_of(&party) != PersonStanding::Invited {
        return Err(Denial::Conflict(say!(operator.origin.language, "people-not-invited", name = party.name)).into());
    }
    services.store.write(move |tx| people::dismiss(tx, party.id)).await?;
    services.engine.stop_involving(party.id).await;
    DONE
}

#[derive(Serialize, ToSchema)]
pub struct Invitation {
    /// To be sent to any bot, in private or in a group.
    code: String,
    /// How long it is good for.
    hours: u64,
    ways: Vec<InvitationLinks>,
}

/// There are none where the platform has none.
#[derive(Serialize, ToSchema)]
struct InvitationLinks {
    bot: String,
    #[schema(required)]
    person: Option<String>,
    #[schema(required)]
    group: Option<String>,
}

/// Makes a code that admits one person or one group.
#[utoipa::path(post, path = "/api/operator/invitations", responses((status = OK, body = Invitation)))]
pub async fn invite(operator: Operator) -> Answer<Invitation> {
    let (services, language) = (operator.services(), operator.origin.language);
    let code =
        Code::random().map_err(|error| Denial::Conflict(say!(language, "invite-failed", cause = error.to_string())))?;
    let mut ways = Vec::new();
    for bot in services.bots.0.iter().filter(|bot| bot.takes_guests()) {
        let links = bot.courier.channel().invitation(code.as_str()).await.ok().flatten();
        let (person, group) = links.map(|links| (links.person, links.group)).unzip();
        ways.push(InvitationLinks { bot: bot.name().to_owned(), person, group });
    }
    if ways.is_empty() {
        return Err(Denial::Conflict(say!(language, "invite-no-bot")).into());
    }
    let invitation = Invitation { code: code.as_str().to_owned(), hours: VALID_HOURS, ways };
    services.store.write(move |tx| code.issue(tx, Grant::Admission)).await?;
    Ok(Json(invitation))
}

#[derive(Serialize, ToSchema)]
pub struct PersonalKey {
    id: String,
    /// Its holder's name.
    person: String,
    label: String,
    created_at: Timestamp,
}

/// Lists everyone's keys, oldest first. Only their hashes are stored.
#[utoipa::path(get, path = "/api/operator/keys", responses((status = OK, body = [PersonalKey])))]
pub async fn keys(operator: Operator) -> Answer<Vec<PersonalKey>> {
    let read = operator.services().store.read(|reader| {
        let listed = |credentials::Key { id, owner, label, created_at }| {
            let person = people::get(reader, owner)?.map(|person| person.name).unwrap_or_default();
            Ok(PersonalKey { id, person, label, created_at })
        };
        credentials::keys(reader)?.into_iter().map(listed).collect()
    });
    Ok(Json(read.await?))
}

#[derive(Deserialize, ToSchema)]
pub struct NewKey {
    /// Their id.
    person: String,
    #[serde(default)]
    label: String,
}

#[derive(Serialize, ToSchema)]
pub struct KeySecret {
    secret: String,
}

/// Makes a key for a person. It is shown this once.
#[utoipa::path(post, path = "/api/operator/keys", request_body = NewKey, responses((status = OK, body = KeySecret)))]
pub async fn add_key(operator: Operator, Body(NewKey { person, label }): Body<NewKey>) -> Answer<KeySecret> {
    let (language, holder) = (operator.origin.language, operator.party(&person).await?);
    check_text("label", &label, 0..=LONGEST_LABEL, language)?;
    if holder.is_group() {
        return Err(Denial::Invalid(say!(language, "person-not-served", name = holder.name)).into());
    }
    let secret = crate::operations::new_key(operator.services(), holder.id, one_line(&label)).await;
    Ok(Json(KeySecret { secret: secret.map_err(Denial::of_error)? }))
}

/// Revokes a key.
#[utoipa::path(delete, path = "/api/operator/keys/{id}", responses((status = NO_CONTENT)))]
pub async fn revoke_key(operator: Operator, Path(id): Path<String>) -> Done {
    match operator.services().store.write(move |tx| credentials::revoke(tx, &id)).await? {
        true => DONE,
        false => Err(Denial::Missing(say!(operator.origin.language, "key-unknown")).into()),
    }
}
