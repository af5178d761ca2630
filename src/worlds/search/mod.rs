//! Finding worlds by their words, and members by their searchable fields.

mod index;

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use utoipa::{IntoParams, ToSchema};

use self::index::{Index, Match, Term};
use super::members::{self, Membership, Standing, Status};
use super::profile::Fact;
use super::refusal::{Code, Done, Faults};
use super::settings::plain_range;
use super::world::{self, Summary, World};
use super::{Actor, AgentId, actor};
use crate::agent::memory::words;
use crate::people;
use crate::services::Services;
use crate::store::{self, Reader, Tx};
use crate::text::{Language, plain, say, shorten};

const USUAL_LIMIT: usize = 10;
const GREATEST_LIMIT: usize = 50;
const LAST_PAGE: usize = 100_000;
const LONGEST_QUERY: usize = 2000;
const LONGEST_HEADLINE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = WorldSearchScope)]
pub enum Scope {
    Worlds,
    /// Of `worldId`, or else of all the caller's worlds.
    #[serde(alias = "people")]
    WorldMembers,
    Mixed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = WorldSearchSort)]
pub enum Sort {
    #[default]
    Relevance,
    Hot,
    Latest,
    Likes,
    Activity,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = WorldSearch)]
#[into_params(parameter_in = Query)]
pub struct Query {
    /// By default members if a world is named, and otherwise worlds.
    pub scope: Option<Scope>,
    pub world_id: Option<String>,
    /// With none, members are matched against the caller's own profile.
    pub query: Option<String>,
    pub sort: Option<Sort>,
    /// From 1 to 50.
    pub limit: Option<usize>,
    pub page: Option<usize>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldSearchResults)]
pub struct Found {
    pub worlds: Vec<Summary>,
    pub members: Vec<Hit>,
    pub has_more: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldMember)]
pub struct Hit {
    pub membership_id: String,
    pub world_id: String,
    pub display_name: String,
    pub agent_code: AgentId,
    pub status: Status,
    pub headline: String,
    pub score: u32,
    pub matched_field_ids: Vec<String>,
    pub reason_summary: String,
    pub joined_at: Timestamp,
    pub profile_summary: Vec<Fact>,
    pub world_feedback_summary: Standing,
}

#[derive(Clone, Copy)]
pub struct Paging {
    limit: usize,
    page: usize,
}

impl Paging {
    pub fn check(limit: Option<usize>, page: Option<usize>, usual_limit: usize, language: Language) -> Done<Self> {
        let (limit, page, mut faults) = (limit.unwrap_or(usual_limit), page.unwrap_or(1), Faults::new(language));
        for (path, given, most) in [("limit", limit, GREATEST_LIMIT), ("page", page, LAST_PAGE)] {
            if !(1..=most).contains(&given) {
                faults.expect(path, &plain_range(1, most, language));
            }
        }
        faults.finish(Code::InvalidWorldRequest).map(|()| Self { limit, page })
    }

    /// How many items there are up to the end of the page.
    pub fn end(self) -> usize {
        self.limit * self.page
    }

    pub fn cut<T>(self, items: Vec<T>) -> impl Iterator<Item = T> {
        items.into_iter().skip(self.end() - self.limit).take(self.limit)
    }
}

impl Hit {
    fn new(world: &World, member: Membership, found: Match, language: Language) -> Self {
        let fields = world.settings.entry_profile_schema.fields.iter().enumerate();
        let matched = Vec::from_iter(fields.filter(|(place, _)| found.has_field(*place)).map(|(_, field)| field));
        let (facts, labels) =
            (member.public_facts(world), Vec::from_iter(matched.iter().map(|field| field.label.as_str())));
        let reason = (!labels.is_empty()).then(|| plain(&say!(language, "world-matches", fields = labels.join(", "))));
        Self {
            membership_id: member.label(),
            world_id: member.world_id,
            display_name: member.name,
            agent_code: member.agent,
            status: member.status,
            headline: facts.first().map(|fact| shorten(&fact.value.to_string(), LONGEST_HEADLINE)).unwrap_or_default(),
            score: found.score,
            matched_field_ids: matched.iter().map(|field| field.field_id.clone()).collect(),
            reason_summary: reason.unwrap_or_default(),
            joined_at: member.joined_at,
            profile_summary: facts,
            world_feedback_summary: member.standing,
        }
    }
}

/// The index is up to date when `work` gets it.
async fn with_index<T: Send + 'static>(
    services: Arc<Services>,
    world: World,
    work: impl Fn(&Index) -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let turn = services.worlds.searches.enter(world.key).await;
    let search = move || {
        let (_turn, path) = (turn, index_of(&services, world.key));
        Index::with(&path, |index| {
            Handle::current().block_on(services.store.read(|reader| Ok(index.catch_up(reader, &world))))??;
            work(index)
        })
    };
    tokio::task::spawn_blocking(search).await?
}

fn index_of(services: &Services, world: u64) -> std::path::PathBuf {
    services.worlds.indexes.join(format!("world-{world}.sqlite"))
}

/// SQLite keeps the words of a member who has left, and the next search makes the index again.
pub async fn remove_index(services: &Services, world: u64) -> std::io::Result<()> {
    let _turn = services.worlds.searches.enter(world).await;
    crate::agent::memory::sqlite::remove(&index_of(services, world))
}

/// So that a search has little to add.
pub(super) fn catch_up_after(tx: &mut Tx, services: &Arc<Services>, world: &World) {
    let catching_up = with_index(Arc::clone(services), world.clone(), |_| Ok(()));
    tx.after_commit(move || drop(tokio::spawn(catching_up)));
}

fn worlds(reader: &impl Reader, actor: &Actor, text: &str, sort: Sort) -> store::Result<Vec<Summary>> {
    let (sought, mut found) = (words::of_query(text), Vec::new());
    for world in world::all(reader, actor)?.into_iter().filter(|world| world.enabled) {
        let (terms, description) = (&world.settings.terms, &world.settings.description);
        let own = if sought.is_empty() {
            String::new()
        } else {
            words::for_index(&format!("{} {} {description}", terms.display_name, terms.summary))
        };
        let score = sought.iter().filter(|word| own.split(' ').any(|known| known.starts_with(*word))).count();
        if score > 0 || sought.is_empty() {
            let summary = world.summary(reader, actor)?;
            let stats = summary.heading.stats;
            let rank = match sort {
                Sort::Relevance => (score, stats.active_participants),
                Sort::Hot | Sort::Likes => (stats.active_participants, score),
                Sort::Activity => (stats.total_conversation_count, score),
                Sort::Latest => (0, 0),
            };
            found.push((Reverse((rank, world.key)), summary));
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    Ok(found.into_iter().map(|(_, summary)| summary).collect())
}

/// The worlds whose members the actor may search, each with their own membership.
fn searched(reader: &impl Reader, actor: &Actor, only: Option<&str>) -> Done<Vec<(World, Membership)>> {
    let Some(id) = only else {
        return Ok(members::joined(reader, actor)?.into_iter().filter(|(world, own)| own.counts_in(world)).collect());
    };
    let world = world::find(reader, actor, id)?;
    let own = members::own(reader, actor, &world)?;
    if own.counts_in(&world) { Ok(vec![(world, own)]) } else { Err(members::stale(&world, &own, actor.language)) }
}

/// At least the first `most`, if there are so many.
async fn members_of(
    actor: &Actor,
    world: &World,
    own: &Membership,
    text: &str,
    sort: Sort,
    most: usize,
) -> Done<Vec<Hit>> {
    let terms = Arc::new(if text.is_empty() { Term::of_profile(world, own) } else { Term::of_query(text) });
    let (takes_all, mut asked) = (text.is_empty(), most + 1);
    loop {
        let terms = Arc::clone(&terms);
        let rank = move |index: &Index| index.rank(&index.matches(&terms)?, sort, takes_all, asked);
        let failed =
            |error| Code::Failed.because(say!(actor.language, "world-search-failed", cause = format!("{error:#}")));
        let ranked = with_index(Arc::clone(&actor.services), world.clone(), rank).await.map_err(failed)?;
        let read = actor.read(|reader| {
            let mut hits = Vec::new();
            for (enrolled, found) in ranked.iter().filter(|(enrolled, _)| enrolled.membership != own.id) {
                let is_served =
                    actor::reaches(&actor.services, &people::known(reader, enrolled.person)?, Some(&world.id));
                let member = enrolled.load(reader, world)?.filter(|_| is_served);
                hits.extend(member.map(|member| Hit::new(world, member, *found, actor.language)));
            }
            Ok(hits)
        });
        let hits = read.await?;
        // The index does not know whom the operator has removed.
        if hits.len() >= most || ranked.len() < asked {
            return Ok(hits);
        }
        asked *= 2;
    }
}

pub(super) async fn search(actor: &Actor, query: &Query) -> Done<Found> {
    let (text, sort) =
        (shorten(query.query.as_deref().unwrap_or_default().trim(), LONGEST_QUERY), query.sort.unwrap_or_default());
    let paging = Paging::check(query.limit, query.page, USUAL_LIMIT, actor.language)?;
    let scope = query.scope.unwrap_or(if query.world_id.is_some() { Scope::WorldMembers } else { Scope::Worlds });
    let (mut summaries, mut hits) = (Vec::new(), Vec::new());
    if scope != Scope::WorldMembers {
        summaries = actor.read(|reader| Ok(worlds(reader, actor, &text, sort)?)).await?;
    }
    if scope != Scope::Worlds {
        let searched = actor.read(|reader| searched(reader, actor, query.world_id.as_deref())).await?;
        for (world, own) in &searched {
            hits.extend(members_of(actor, world, own, &text, sort, paging.end() + 1).await?);
        }
        if searched.len() > 1 {
            hits.sort_by_key(|Hit { score, joined_at, world_feedback_summary: standing, .. }| match sort {
                Sort::Relevance => Reverse(i128::from(*score)),
                Sort::Latest => Reverse(joined_at.as_nanosecond()),
                Sort::Likes => Reverse(standing.likes_received.into()),
                Sort::Hot | Sort::Activity => Reverse(standing.conversation_count.into()),
            });
        }
    }
    let has_more = summaries.len().max(hits.len()) > paging.end();
    Ok(Found { worlds: paging.cut(summaries).collect(), members: paging.cut(hits).collect(), has_more })
}

/// For a world's managers, who see no more of a profile than its members do. The latest change comes first.
pub fn roll(reader: &impl Reader, actor: &Actor, id: &str, query: &Query) -> Done<Found> {
    let ((world, _), mut hits) = (world::managed(reader, actor, id)?, Vec::new());
    let paging = Paging::check(query.limit, query.page, GREATEST_LIMIT, actor.language)?;
    for (_, enrolled) in members::roll(reader, &world, 0)?.into_iter().rev() {
        hits.extend(enrolled.load(reader, &world)?);
        if hits.len() > paging.end() {
            break;
        }
    }
    let has_more = hits.len() > paging.end();
    let members = paging.cut(hits).map(|member| Hit::new(&world, member, Match::default(), actor.language)).collect();
    Ok(Found { worlds: Vec::new(), members, has_more })
}
