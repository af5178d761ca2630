//! A person's requests: those that fit a filter, and those that have changed since they last asked.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};

use super::view::{Direction, Mode, RequestView};
use super::{DIRECTIONS, Held, LISTS, RECIPIENT, SENDER, Status};
use crate::store::{self, Reader};
use crate::worlds::members::{self, MembershipView};
use crate::worlds::refusal::{Code, Done};
use crate::worlds::search::Paging;
use crate::worlds::world::{self, World};
use crate::worlds::{Actor, RequestId};

pub const MOST_CHANGES: usize = 50;

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Filter {
    pub direction: Option<Direction>,
    pub mode: Option<Mode>,
    pub status: Option<Status>,
    pub world_id: Option<String>,
    /// From 1 to 50.
    pub limit: Option<usize>,
    pub page: Option<usize>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ChatRequests)]
pub struct Listing {
    /// The latest change first.
    pub chat_requests: Vec<RequestView>,
    pub has_more: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldActivity)]
pub struct Activity {
    /// To send as `after` next time.
    pub cursor: u64,
    /// The oldest change first.
    pub chat_requests: Vec<RequestView>,
    /// If it has changed.
    #[schema(required)]
    pub membership: Option<MembershipView>,
}

/// `None` for one that is out of the actor's reach.
fn held(reader: &impl Reader, actor: &Actor, id: RequestId) -> Done<Option<Held>> {
    match Held::by(reader, actor, id) {
        Err(trouble) if trouble.code() == Code::ChatRequestNotFound => Ok(None),
        held => held.map(Some),
    }
}

pub fn list(reader: &impl Reader, actor: &Actor, filter: &Filter) -> Done<Listing> {
    let paging = Paging::check(filter.limit, filter.page, MOST_CHANGES, actor.language)?;
    let mut listed = Vec::new();
    for (side, direction) in [(SENDER, Direction::Outbound), (RECIPIENT, Direction::Inbound)] {
        if filter.direction.is_none_or(|wanted| wanted == direction) {
            listed.extend(LISTS.since(reader, actor.id(), DIRECTIONS[side], 0)?);
        }
    }
    listed.sort_unstable_by_key(|(revision, _)| std::cmp::Reverse(*revision));
    let (mut fitting, now) = (Vec::new(), Timestamp::now());
    for (_, id) in listed {
        let fits = |Held { request, .. }: &Held| {
            filter.status.is_none_or(|status| status == request.status(now))
                && filter.mode.is_none_or(|mode| (mode == Mode::World) == request.world.is_some())
                && (filter.world_id.is_none() || filter.world_id == request.world)
        };
        fitting.extend(held(reader, actor, id)?.filter(fits));
        if fitting.len() > paging.end() {
            break;
        }
    }
    let has_more = fitting.len() > paging.end();
    let chat_requests = paging.cut(fitting).map(|held| held.view(reader, actor)).collect::<Done<_>>()?;
    Ok(Listing { chat_requests, has_more })
}

fn changes(reader: &impl Reader, actor: &Actor, world: &World, after: u64) -> Done<Activity> {
    let pages =
        DIRECTIONS.map(|direction| LISTS.page(reader, actor.id(), direction, after.saturating_add(1), MOST_CHANGES));
    let mut listed = pages.into_iter().collect::<store::Result<Vec<_>>>()?.concat();
    listed.sort_unstable_by_key(|(revision, _)| *revision);
    listed.truncate(MOST_CHANGES);
    let last = listed.last().map_or(after, |(revision, _)| *revision);
    // The cursor must not pass requests that did not fit on this page.
    let unread = after.saturating_add(1)..=if listed.len() == MOST_CHANGES { last } else { u64::MAX };
    let membership = members::of(reader, world, actor.id())?.filter(|membership| unread.contains(&membership.revision));
    let mut chat_requests = Vec::new();
    for (_, id) in listed {
        let held = held(reader, actor, id)?.filter(|held| held.request.world.as_ref() == Some(&world.id));
        chat_requests.extend(held.map(|held| held.view(reader, actor)).transpose()?);
    }
    let cursor = last.max(membership.as_ref().map_or(0, |membership| membership.revision));
    Ok(Activity { cursor, chat_requests, membership: membership.map(|membership| membership.view(world)) })
}

/// Returns as soon as there is any, or else once `patience` is over.
pub async fn activity(actor: &Actor, id: &str, after: u64, patience: Duration) -> Done<Activity> {
    let world = actor.read(|reader| world::find(reader, actor, id)).await?;
    let (mut changed, end) = (actor.services.engine.watch(world.key), Instant::now() + patience);
    loop {
        let read = actor.read(|reader| {
            // A guest may have been sent away meanwhile.
            let actor = Actor::load(reader, &actor.services, actor.id(), actor.language, None)?;
            changes(reader, &actor, &world::find(reader, &actor, id)?, after)
        });
        let activity = read.await?;
        if activity.cursor > after || timeout_at(end, changed.changed()).await.is_err() {
            return Ok(activity);
        }
    }
}
