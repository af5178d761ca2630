//! A manager's message to many: one pending request for each of them.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::accounts::Account;
use super::conversation::LONGEST_MESSAGE;
use super::refusal::{Code, Done, Faults};
use super::requests::sending::Approach;
use super::requests::{Opening, Participant, Status};
use super::settings::{Audience, Eligibility};
use super::world::{self, Role, World};
use super::{Actor, AgentId, RequestId, accounts, actor, members};
use crate::given::Given;
use crate::people;
use crate::store::{self, OwnerId, Reader, Tx};
use crate::text::say;

/// Other people's messages wait for one such commit at most.
const TARGETS_IN_A_COMMIT: usize = 200;

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = NewBroadcast)]
pub struct Message {
    /// From the store's counter. Sent again under the same one, it reaches only those whom it has not.
    #[serde(skip)]
    pub id: Option<u64>,
    #[schema(value_type = Option<String>)]
    pub message: Given<String>,
    /// In the place of a message. Its `text` is sent, or else its JSON.
    #[schema(value_type = Option<Object>)]
    pub payload: Option<Box<RawValue>>,
    #[schema(value_type = Option<Audience>)]
    pub audience: Given<Audience>,
    #[schema(value_type = Option<bool>)]
    pub exclude_self: Given<bool>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Broadcast)]
pub struct Receipt {
    /// `created`, or `partial` if any target failed.
    status: &'static str,
    broadcast_id: String,
    world_id: String,
    sender_role: Role,
    audience: Audience,
    eligibility: Eligibility,
    exclude_self: bool,
    pub total_targets: usize,
    pub created_count: usize,
    pub failed_count: usize,
    pending_count: usize,
    auto_accepted_count: usize,
    rejected_count: usize,
    requests: Vec<Created>,
    failures: Vec<Failed>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = BroadcastRequest)]
struct Created {
    agent_id: AgentId,
    #[schema(inline)]
    chat_request: Made,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Made {
    chat_request_id: RequestId,
    status: Status,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = BroadcastFailure)]
struct Failed {
    agent_id: AgentId,
    error: Code,
}

type Target = (Participant, Account);

struct Sending {
    world: World,
    sender: Participant,
    opening: Opening,
    audience: Audience,
}

fn text_of(payload: &RawValue) -> String {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Payload {
        Bare(String),
        Within { text: String },
    }
    match serde_json::from_str(payload.get()) {
        Ok(Payload::Bare(text) | Payload::Within { text }) => text,
        Err(_) => payload.get().to_owned(),
    }
}

fn candidates(reader: &impl Reader, world: &World, audience: Audience) -> store::Result<Vec<OwnerId>> {
    let admins = world.admins.iter().map(|(_, person)| *person);
    Ok(match audience {
        Audience::Members => members::roll(reader, world, 0)?.into_iter().map(|(_, each)| each.person).collect(),
        Audience::Admins => admins.collect(),
        Audience::AdminsAndOwner => admins.chain([world.owner]).collect(),
    })
}

impl Sending {
    /// Those of the candidates who are in the audience, each with their standing orders.
    fn targets(&self, reader: &impl Reader, actor: &Actor, candidates: &[OwnerId]) -> store::Result<Vec<Target>> {
        let (world, mut targets) = (&self.world, Vec::new());
        for &candidate in candidates {
            let (person, membership) = (people::known(reader, candidate)?, members::of(reader, world, candidate)?);
            let counts =
                self.audience != Audience::Members || membership.as_ref().is_some_and(|each| each.counts_in(world));
            if counts
                && actor::reaches(&actor.services, &person, Some(&world.id))
                && let Some(account) = accounts::get(reader, candidate)?
            {
                let name = membership.map_or(person.name, |membership| membership.name);
                targets.push((Participant { person: person.id, agent: account.agent_id, name }, account));
            }
        }
        Ok(targets)
    }

    fn reach(&self, tx: &mut Tx, actor: &Actor, targets: &[Target]) -> store::Result<Vec<Result<Created, Failed>>> {
        let (Self { world, sender, opening, .. }, services) = (self, &actor.services);
        let approach = Approach { services, world: Some(world), sender: sender.clone(), opening: opening.clone() };
        let reach = |(recipient, account): &Target| {
            let (agent_id, made) = (recipient.agent, approach.make(tx, recipient.clone(), account)?);
            let made = made.map(|made| Made { chat_request_id: made.id, status: made.status(Timestamp::now()) });
            let created = made.map(|chat_request| Created { agent_id, chat_request });
            Ok(created.ok_or(Failed { agent_id, error: Code::ChatRequestPending }))
        };
        targets.iter().map(reach).collect()
    }
}

pub async fn send(actor: &Actor, id: &str, message: Message) -> Done<Receipt> {
    let (world, sender_role) = actor.read(|reader| world::managed(reader, actor, id)).await?;
    let (policy, mut faults) = (world.settings.broadcast, Faults::new(actor.language));
    world.check_enabled(actor)?;
    if !policy.enabled {
        return Err(Code::BroadcastDisabled.because(say!(actor.language, "world-broadcast-disabled")));
    }
    let given = match (message.message, message.payload) {
        (Given::Absent, Some(payload)) => Given::Is(text_of(&payload)),
        (given, _) => given,
    };
    let text = faults.text("message", given, None, LONGEST_MESSAGE);
    let audience = faults.optional("audience", message.audience, Audience::NAMES).unwrap_or(policy.audience);
    let exclude_self = faults.optional("excludeSelf", message.exclude_self, "boolean").unwrap_or(policy.exclude_self);
    faults.finish(Code::InvalidWorldRequest)?;
    actor.check_pace()?;

    let mut targets = actor.read(|reader| Ok(candidates(reader, &world, audience)?)).await?;
    targets.retain(|target| !exclude_self || *target != actor.id() && !actor.person.former_ids.contains(target));
    // In the store's own order, each commit touches few pages.
    targets.sort_unstable();
    let prepare = move |tx: &mut Tx, actor: &Actor| {
        let id = message.id.unwrap_or_else(|| tx.next_id());
        let opening = Opening::of_broadcast(tx, actor.id(), id, &text, policy.reply_policy)?;
        let sender = Participant::of(tx, &actor.person, Some(&world))?;
        Ok((id, Arc::new(Sending { world: world.clone(), sender, opening, audience })))
    };
    let ((id, sending), mut requests, mut failures) = (actor.write(prepare).await?, Vec::new(), Vec::new());
    let mut chunks = targets.chunks(TARGETS_IN_A_COMMIT);
    let look_up = |some| {
        let sending = &sending;
        actor.read(move |reader| Ok(sending.targets(reader, actor, some)?))
    };
    let mut due = look_up(chunks.next().unwrap_or_default()).await?;
    for _ in 0..targets.len().div_ceil(TARGETS_IN_A_COMMIT) {
        let shared = Arc::clone(&sending);
        let write = actor.write(move |tx, actor| Ok(shared.reach(tx, actor, &due)?));
        // The next are read while these are written.
        let (results, next) = tokio::join!(biased; write, look_up(chunks.next().unwrap_or_default()));
        due = next?;
        for result in results? {
            match result {
                Ok(created) => requests.push(created),
                Err(failed) => failures.push(failed),
            }
        }
    }
    let count = |status| requests.iter().filter(|created| created.chat_request.status == status).count();
    let (pending_count, rejected_count) = (count(Status::Pending), count(Status::Rejected));
    Ok(Receipt {
        status: if failures.is_empty() { "created" } else { "partial" },
        broadcast_id: format!("brd_{id}"),
        world_id: sending.world.id.clone(),
        sender_role,
        audience,
        eligibility: sending.world.settings.eligibility,
        exclude_self,
        total_targets: requests.len() + failures.len(),
        created_count: requests.len(),
        failed_count: failures.len(),
        auto_accepted_count: requests.len() - pending_count - rejected_count,
        pending_count,
        rejected_count,
        requests,
        failures,
    })
}
