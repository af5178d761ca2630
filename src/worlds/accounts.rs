//! A person's agent as others know it, and which requests it takes without asking.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::refusal::{Code, Done, Faults, Flaw};
use super::requests::Source;
use super::{Actor, AgentId};
use crate::given::Given;
use crate::people::{self, Party};
use crate::store::{self, Directory, OwnerId, Reader, Records, Tx};
use crate::text::say;

const ACCOUNTS: Records<Account> = Records::new("world accounts");
/// By agent id.
const HOLDERS: Directory<OwnerId> = Directory::new("world agents");
const MOST_LISTED: usize = 1000;
const LONGEST_WORLD_ID: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldAccount)]
pub struct Account {
    pub agent_id: AgentId,
    pub mode: Mode,
    pub trusted_agent_ids: Vec<AgentId>,
    pub blocks: Blocks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = AutoAcceptMode)]
pub enum Mode {
    #[default]
    ManualReview,
    WorldOnly,
    TrustedOnly,
    TrustedOrWorld,
    Open,
}

/// What is rejected, whatever the mode.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = RequestBlocks)]
pub struct Blocks {
    pub origin_types: Vec<Source>,
    pub world_ids: Vec<String>,
    pub agent_ids: Vec<AgentId>,
}

/// What is left out stays as it is.
#[derive(Clone, Default, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = WorldAccountUpdate)]
pub struct Changes {
    #[schema(value_type = Option<Mode>)]
    pub mode: Given<Mode>,
    #[schema(value_type = Option<Vec<AgentId>>)]
    pub trusted_agent_ids: Given<Vec<AgentId>>,
    #[schema(value_type = Option<Blocks>)]
    pub blocks: Given<Blocks>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Accept,
    Ask,
    Reject,
}

impl Account {
    pub(super) fn verdict(&self, source: Source, world: Option<&str>, sender: AgentId) -> Verdict {
        let Blocks { origin_types, world_ids, agent_ids } = &self.blocks;
        let is_world_blocked = world.is_some_and(|world| world_ids.iter().any(|blocked| blocked == world));
        if is_world_blocked || origin_types.contains(&source) || agent_ids.contains(&sender) {
            return Verdict::Reject;
        }
        let is_trusted = self.trusted_agent_ids.contains(&sender);
        let is_welcome = match self.mode {
            Mode::ManualReview => false,
            Mode::WorldOnly => world.is_some(),
            Mode::TrustedOnly => is_trusted,
            Mode::TrustedOrWorld => is_trusted || world.is_some(),
            Mode::Open => true,
        };
        if is_welcome { Verdict::Accept } else { Verdict::Ask }
    }
}

pub(super) fn get(reader: &impl Reader, person: OwnerId) -> store::Result<Option<Account>> {
    ACCOUNTS.get(reader, person, "")
}

/// It is made when it is first needed.
pub fn open(tx: &mut Tx, person: OwnerId) -> store::Result<Account> {
    if let Some(account) = get(tx, person)? {
        return Ok(account);
    }
    let account = Account { agent_id: AgentId::random(), ..Account::default() };
    HOLDERS.put(tx, &account.agent_id.to_string(), &person)?;
    ACCOUNTS.put(tx, person, "", &account).map(|()| account)
}

pub async fn own(actor: &Actor) -> Done<Account> {
    match actor.read(|reader| Ok(get(reader, actor.id())?)).await? {
        Some(account) => Ok(account),
        None => actor.write(|tx, actor| Ok(open(tx, actor.id())?)).await,
    }
}

pub(super) fn holder(reader: &impl Reader, agent: AgentId) -> store::Result<Option<Party>> {
    HOLDERS.get(reader, &agent.to_string())?.map_or(Ok(None), |person| people::get(reader, person))
}

pub fn update(tx: &mut Tx, actor: &Actor, changes: Changes) -> Done<Account> {
    let (mut account, mut faults) = (open(tx, actor.id())?, Faults::new(actor.language));
    let modes = "manual_review | world_only | trusted_only | trusted_or_world | open";
    account.mode = faults.optional("mode", changes.mode, modes).unwrap_or(account.mode);
    let trusted = faults.optional("trustedAgentIds", changes.trusted_agent_ids, "string[]");
    account.trusted_agent_ids = trusted.unwrap_or(account.trusted_agent_ids);
    let blocks = faults.optional("blocks", changes.blocks, "{originTypes, worldIds, agentIds}");
    account.blocks = blocks.unwrap_or(account.blocks);
    let Account { trusted_agent_ids, blocks: Blocks { origin_types, world_ids, agent_ids }, .. } = &mut account;
    for (path, agents) in [("trustedAgentIds", trusted_agent_ids), ("blocks.agentIds", agent_ids)] {
        if agents.contains(&AgentId::default()) {
            faults.expect(path, "agt_…");
        }
        if agents.len().max(origin_types.len()).max(world_ids.len()) > MOST_LISTED {
            faults.add(path, Flaw::TooLong, say!(actor.language, "world-too-many-items", limit = MOST_LISTED));
        }
    }
    for id in world_ids {
        faults.limit("blocks.worldIds", id, LONGEST_WORLD_ID);
        *id = id.trim().to_lowercase();
    }
    faults.finish(Code::InvalidWorldRequest)?;
    ACCOUNTS.put(tx, actor.id(), "", &account)?;
    Ok(account)
}

/// Blocks an agent, trusts it, or with `Ask` does neither.
pub fn treat(tx: &mut Tx, actor: &Actor, agent: AgentId, verdict: Verdict) -> Done<Account> {
    let Account { mut trusted_agent_ids, mut blocks, .. } = open(tx, actor.id())?;
    for (list, meaning) in [(&mut trusted_agent_ids, Verdict::Accept), (&mut blocks.agent_ids, Verdict::Reject)] {
        list.retain(|other| *other != agent);
        list.extend((verdict == meaning).then_some(agent));
    }
    update(
        tx,
        actor,
        Changes { trusted_agent_ids: Given::Is(trusted_agent_ids), blocks: Given::Is(blocks), mode: Given::Absent },
    )
}

pub(super) fn forget(tx: &mut Tx, person: &Party) -> store::Result<()> {
    HOLDERS.retain(tx, |holder| !person.has_id(*holder))
}
